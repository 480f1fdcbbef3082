import {
  CONDITIONAL_TTLS,
  StaleError,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { merge, omit } from 'lodash';
import { CHECK_CADENCE } from '../cleanup/checkTimes';
import { Task } from '../types';
import { ConditionalTtl, FINALIZERS } from './ConditionalTtl';
import { expire, writeStatus } from './expire';
import { abandon, finalize, removeFinalizers } from './finalize';
import { observeTtls, TtlSnapshot } from './observeTtls';
import { planTtls } from './planTtls';
import { TargetResolver } from './TargetResolver';
import { TtlAction, TtlMemory } from './types';

export const conditionalTtlTask: Task<TtlSnapshot, TtlAction, TtlMemory> = {
  name: 'conditionalTtl',
  cadence: () => CHECK_CADENCE,
  deletions: { resource: CONDITIONAL_TTLS, listed: memory => memory.deletions },
  observe: observeTtls,
  plan: planTtls,

  async apply(action, writer) {
    const {
      ttl: planned,
      context: { config, now },
    } = action;
    const { uid, namespace } = planned.metadata;
    const resolver = new TargetResolver(writer.reader, namespace, config);
    switch (action.step) {
      case 'status':
        return void (await writeStatus(planned, action.ready, now, writer));
      case 'withdraw':
        return removeFinalizers(planned, Object.values(FINALIZERS), writer);
      case 'expire':
        await expire(planned, action.deletions!, resolver, now, writer).catch(
          error => {
            // The finding was out of date, so the next round makes a new one.
            throw error instanceof StaleError
              ? new StaleError<TtlMemory>(memory => ({
                  ...memory,
                  findings: omit(memory.findings, uid),
                }))
              : error;
          },
        );
        return memory => ({
          ...memory,
          cleanups: {
            ...memory.cleanups,
            [uid]: { entityRefs: action.entityRefs, isBooked: true },
          },
        });
      case 'count':
        return memory =>
          memory.cleanups[uid]
            ? merge({}, memory, {
                cleanups: { [uid]: { costs: { [action.finalizer]: 0 } } },
              })
            : memory;
      default: {
        const ttl = await writer.find<ConditionalTtl>(
          CONDITIONAL_TTLS,
          planned.metadata,
        );
        if (
          ttl?.metadata.uid !== uid ||
          !ttl.metadata.finalizers?.includes(action.finalizer)
        )
          throw new StaleError();
        if (action.step !== 'finalize')
          return abandon(action.finalizer, action.message, { ttl, writer });
        const { finalizer, spent, wasBlocked } = action;
        return finalize(finalizer, {
          ttl,
          resolver,
          writer,
          now,
          spent,
          wasBlocked,
        });
      }
    }
  },
};
