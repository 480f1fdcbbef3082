import { Explanation } from 'backstage-plugin-sleep-cycles-common';
import {
  COUNT_LOST,
  countToRestore,
  reasonNotToSleep,
  Marks,
  MINUTE,
  readMarks,
  hasMarks,
  isAsleep,
  Workload,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { describeCause, Verdict } from '../../../intent/verdict';
import { Decision, SleepContext } from '../types';
import {
  followSleepPeriod,
  periodAfterSleep,
  reasonToStayUp,
} from './followSleepPeriod';

const SCALES_DOWN_WITHIN = 10 * MINUTE;

export function describeParked({ subject }: Workload): Explanation {
  return {
    reason: 'parked',
    message: subject
      ? 'Someone else has paused its ScaledObject, so it is neither put to sleep nor woken. Lift that pause to have it follow the schedule.'
      : 'Someone else took it down, so it is not woken. Bring it up to have it follow the schedule.',
  };
}

function describeAlreadyDown(workload: Workload): Explanation {
  return workload.replicas === 0
    ? describeParked(workload)
    : {
        reason: 'at-asleep-count',
        message:
          'It runs no more replicas than it keeps while asleep, or than its autoscaler insists on.',
      };
}

/** Of the kinds with a count, only a StatefulSet waits for its pods to be healthy before it deletes one. */
function describePodsLeft(
  workload: Workload,
  asleepFor: number,
): Explanation | undefined {
  const isStuck =
    (workload.subject ?? workload).kind === 'StatefulSet' &&
    workload.pods > workload.replicas &&
    asleepFor >= SCALES_DOWN_WITHIN;
  if (!isStuck) return undefined;
  return {
    reason: 'pods-remain',
    message:
      'It was scaled down over ten minutes ago, and its pods have not gone. A StatefulSet deletes none while several are unready or one is still shutting down. Repair or delete those pods.',
  };
}

/** Keeps the saved count and the wake time on a sleeper current. */
function upkeepOf(workload: Workload, marks: Marks): Decision['action'] {
  if (hasMarks(workload, marks)) return undefined;
  return {
    type: 'relabel',
    effect: 'restore',
    isUpkeep: true,
    marks,
    reason: 'marks-outdated',
    message: 'Update its saved count and wake time.',
  };
}

/** What should happen to a workload that is due asleep. */
export function decideAsleep(
  workload: Workload,
  verdict: Verdict,
  autoscalerMinimum: number | undefined,
  context: SleepContext,
): Decision {
  const { replicas } = workload;
  const found = readMarks(workload);
  const saved = found ? countToRestore(workload, found) : replicas;
  if (saved === undefined) return { skip: COUNT_LOST };
  const marks: Marks = {
    state: 'asleep',
    saved,
    left: found?.left ?? 0,
    pods: found?.pods,
    wakeBy: verdict.wakesAt,
    instance: context.config.instance,
  };
  const upkeep = found && upkeepOf(workload, marks);

  const asked = workload.type.asleep ? 0 : verdict.asleepReplicas;
  // An autoscaler does nothing while its target is at 0, and pulls any other count up to its minimum.
  const minimum = asked > 0 ? autoscalerMinimum : 0;
  if (minimum === undefined) {
    const message =
      'Autoscalers cannot be read, so a safe asleep count is unknown. Allow list and watch on horizontalpodautoscalers.';
    return {
      action: upkeep,
      skip: { reason: 'unsynced', message },
      note: context.memory?.get(workload.uid),
    };
  }
  const asleepCount = Math.min(Math.max(asked, minimum), saved);

  const isDown = found ? isAsleep(workload, found) : replicas <= asleepCount;
  const period = followSleepPeriod(workload, isDown, verdict, context);
  const waiting = { action: upkeep, note: period && { night: period } };
  if (isDown && !found)
    return { ...waiting, skip: describeAlreadyDown(workload) };
  const isPausedTooHigh =
    workload.isPauseOurs && workload.pausedAt! > verdict.asleepReplicas;
  if (
    isDown &&
    !isPausedTooHigh &&
    (replicas === asleepCount || replicas < marks.left)
  ) {
    const asleepFor = context.now - (period?.sleptAt ?? context.now);
    return { ...waiting, skip: describePodsLeft(workload, asleepFor) };
  }

  const stayUp = isDown
    ? undefined
    : reasonToStayUp(
        workload,
        period,
        verdict,
        Boolean(autoscalerMinimum),
        context,
      );
  if (stayUp) return { ...waiting, ...stayUp };
  const risk =
    asleepCount < replicas || isPausedTooHigh
      ? reasonNotToSleep(workload)
      : undefined;
  if (risk) return { ...waiting, skip: risk };

  return {
    action: {
      type: 'sleep',
      effect: 'change',
      replicas: asleepCount,
      // KEDA scales its target to this count, also upwards.
      asleepCount: Math.min(verdict.asleepReplicas, workload.wantedPods),
      marks: {
        ...marks,
        left: asleepCount,
        pods: Math.max(marks.pods ?? 0, workload.wantedPods),
      },
      reason: verdict.cause.type,
      message: `${workload.type.asleep ? 'Switch off' : `Scale from ${replicas} to ${asleepCount}`}, ${describeCause(verdict.cause)}.`,
    },
    note: context.config.tasks.sleep.dryRun
      ? waiting.note
      : {
          night: periodAfterSleep(
            workload,
            asleepCount,
            period,
            verdict,
            context,
          ),
        },
  };
}
