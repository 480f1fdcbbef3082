import { EC2, Instance } from '@aws-sdk/client-ec2';
import { Sleeper } from 'backstage-plugin-sleep-cycles-node';
import { Calls } from '../api/Calls';
import { Scope } from '../Scope';
import { fromTagList, TAG_FILTER, toTagList } from '../tags';
import { Ec2Obstacles } from './Ec2Obstacles';
import { AwsResource, MINUTE, ResourceType } from './ResourceType';

const PAGE_SIZE = 1000;

/** One that is shutting down or terminated is as good as gone. */
const STATES: Record<string, Sleeper['state'] | undefined> = {
  pending: 'waking',
  running: 'awake',
  stopping: 'sleeping',
  stopped: 'asleep',
};

/** A start that fails after it was accepted leaves only this trace. */
function startErrorOf({ State, StateReason }: Instance): string | undefined {
  const wasAskedFor = /^Client\.(User|Instance)Initiated/.test(
    StateReason?.Code ?? '',
  );
  if (State?.Name !== 'stopped' || wasAskedFor) return undefined;
  return StateReason?.Code === 'Client.InternalError'
    ? `${StateReason.Message}. If a KMS key of your own encrypts its volumes, allow the role kms:CreateGrant on that key.`
    : StateReason?.Message || undefined;
}

export class Ec2Instances implements ResourceType {
  readonly arnPattern = /^instance\/(i-[0-9a-f]+)$/;
  readonly traits = {
    kind: 'EC2 instance',
    sort: 'machine',
    startEstimate: MINUTE,
    startTimeout: 10 * MINUTE,
  } as const;
  readonly #obstacles: Ec2Obstacles;

  constructor(
    private readonly ec2: EC2,
    private readonly arnOf: (instanceId: string) => string,
  ) {
    this.#obstacles = new Ec2Obstacles(ec2);
  }

  async read(
    calls: Calls,
    scope: Scope,
    name?: string,
  ): Promise<AwsResource[]> {
    const { ec2 } = this;
    const Filters = [
      name ? { Name: 'instance-id', Values: [name] } : TAG_FILTER,
    ];
    const all = await calls.pages<Instance>(
      'ec2:DescribeInstances',
      async (NextToken, options) => {
        const page = await ec2.describeInstances(
          { Filters, NextToken, MaxResults: PAGE_SIZE },
          options,
        );
        return [
          page.Reservations?.flatMap(each => each.Instances ?? []),
          page.NextToken,
        ];
      },
    );
    const found = all.flatMap(instance => {
      const state = STATES[instance.State?.Name ?? ''];
      const tagged = {
        identity: instance.InstanceId!,
        tags: fromTagList(instance.Tags),
      };
      return state && scope.includes(tagged) ? { instance, state, tagged } : [];
    });
    const running = found
      .filter(({ state }) => state === 'awake')
      .map(({ instance }) => instance);
    const reasons = await this.#obstacles.find(calls, running, !name);

    return found.map(({ instance, state, tagged }) => {
      const ids = [tagged.identity];
      return {
        ...tagged,
        view: {
          id: this.arnOf(tagged.identity),
          name: tagged.tags.Name || tagged.identity,
          state,
          isReady: state === 'awake',
          machines: { type: instance.InstanceType, count: 1 },
          nodes: { machineIds: ids },
          startError: scope.isMarked(tagged)
            ? startErrorOf(instance)
            : undefined,
          reasonNotToSleep: reasons.get(tagged.identity),
        },
        tag: tags =>
          calls.send('ec2:CreateTags', options =>
            ec2.createTags({ Resources: ids, Tags: toTagList(tags) }, options),
          ),
        untag: keys =>
          calls.send('ec2:DeleteTags', options =>
            ec2.deleteTags(
              { Resources: ids, Tags: keys.map(Key => ({ Key })) },
              options,
            ),
          ),
        stop: () =>
          calls.send('ec2:StopInstances', options =>
            ec2.stopInstances({ InstanceIds: ids }, options),
          ),
        start: () =>
          calls.send('ec2:StartInstances', options =>
            ec2.startInstances({ InstanceIds: ids }, options),
          ),
      };
    });
  }
}
