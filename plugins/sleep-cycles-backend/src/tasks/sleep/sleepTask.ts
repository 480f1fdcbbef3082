import { Task } from '../types';
import { observeSleepers } from './observeSleepers';
import { planSleep } from './planSleep';
import { SleepAction, SleepMemory, SleepSnapshot } from './types';

export const sleepTask: Task<SleepSnapshot, SleepAction, SleepMemory> = {
  name: 'sleep',
  followsDependencies: true,
  hasMapMemory: true,
  observe: async (cluster, { memory }) => observeSleepers(cluster, memory),
  plan: planSleep,
  apply: (action, writer) => action.sleeper.apply(action, writer),
};
