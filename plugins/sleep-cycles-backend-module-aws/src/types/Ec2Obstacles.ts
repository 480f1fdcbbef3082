import {
  _InstanceType,
  EC2,
  Instance,
  InstanceTypeInfo,
  SpotInstanceRequest,
} from '@aws-sdk/client-ec2';
import { chunk, compact, uniq } from 'lodash';
import { Calls } from '../api/Calls';
import { unlessGone } from '../api/errors';
import { fromTagList } from '../tags';

const BATCH_SIZE = 100;

function reasonInDescription(instance: Instance): string | undefined {
  const tags = fromTagList(instance.Tags);
  const group = tags['aws:autoscaling:groupName'];
  const fleet =
    tags['aws:ec2:fleet-id'] ?? tags['aws:ec2spot:fleet-request-id'];
  const { InstanceLifecycle, Operator } = instance;
  if (group)
    return `The Auto Scaling group ${group} would replace it. Tag the group, or its node group, and name that instead.`;
  if (fleet)
    return `It belongs to the fleet ${fleet}, which may replace it. Launch it outside the fleet.`;
  if (Operator?.Managed)
    return `${Operator.Principal ?? 'An AWS service'} manages it. Scale it there, and remove its tag.`;
  if (instance.RootDeviceType === 'instance-store')
    return 'Its root volume is an instance store, so it cannot be stopped. Launch it from an EBS-backed image.';
  if (instance.InstanceType?.startsWith('mac'))
    return 'It is a Mac, whose host is still billed after a stop and cannot start it for up to three hours. Remove its tag.';
  if (InstanceLifecycle && InstanceLifecycle !== 'spot')
    return `It runs on ${InstanceLifecycle} capacity, which it may not get back. Use an On-Demand instance.`;
  if (
    instance.CapacityReservationSpecification?.CapacityReservationTarget
      ?.CapacityReservationId
  )
    return 'It is tied to one Capacity Reservation, and cannot start again once that has ended. Let it use any open reservation.';
  return undefined;
}

function reasonInSpotRequest(
  request?: SpotInstanceRequest,
): string | undefined {
  const remedy = 'Use On-Demand, or a persistent Spot request of its own.';
  if (request?.Type !== 'persistent')
    return `It is a one-time Spot Instance, which cannot be stopped. ${remedy}`;
  if (request.State === 'cancelled')
    return `Its Spot request was cancelled, so it cannot be stopped. ${remedy}`;
  if (request.ValidUntil)
    return `Its Spot request ends at ${request.ValidUntil.toISOString()}, and AWS terminates it if it is stopped then. Use On-Demand, or a persistent request with no end.`;
  if (request.LaunchGroup || request.AvailabilityZoneGroup)
    return `It is a Spot Instance in a launch group or a zone group, which cannot be stopped. ${remedy}`;
  return undefined;
}

/** Finds out why EC2 instances cannot stop, or not without loss. */
export class Ec2Obstacles {
  readonly #hasInstanceStore = new Map<string | undefined, boolean>();
  readonly #protected = new Set<string>();

  constructor(private readonly ec2: EC2) {}

  /** The reasons, by instance id. */
  async find(
    calls: Calls,
    instances: Instance[],
    isList: boolean,
  ): Promise<Map<string, string | undefined>> {
    const unexplained = instances.filter(each => !reasonInDescription(each));
    await this.#learnTypes(calls, unexplained);
    const spotRequests = await this.#spotRequests(calls, unexplained);
    const reasons = new Map<string, string | undefined>();
    for (const instance of instances) {
      const id = instance.InstanceId!;
      let reason = reasonInDescription(instance);
      if (this.#hasInstanceStore.get(instance.InstanceType))
        reason ??= `A stop would erase the instance store of this ${instance.InstanceType}. Use a type that has only EBS volumes.`;
      if (instance.InstanceLifecycle === 'spot')
        reason ??= reasonInSpotRequest(
          spotRequests.find(
            request =>
              request.SpotInstanceRequestId === instance.SpotInstanceRequestId,
          ),
        );
      // This takes a call for each instance, so a list only checks whether a known protection is still on.
      if (
        !reason &&
        (!isList || this.#protected.has(id)) &&
        (await this.#isProtected(calls, id))
      )
        reason = `It has stop protection. Run "aws ec2 modify-instance-attribute --instance-id ${id} --no-disable-api-stop".`;
      reasons.set(id, reason);
    }
    return reasons;
  }

  async #learnTypes(calls: Calls, instances: Instance[]): Promise<void> {
    const types: _InstanceType[] = uniq(
      compact(instances.map(each => each.InstanceType)),
    );
    const unknown = types.filter(type => !this.#hasInstanceStore.has(type));
    for (const InstanceTypes of chunk(unknown, BATCH_SIZE)) {
      const infos = await calls.pages<InstanceTypeInfo>(
        'ec2:DescribeInstanceTypes',
        async (NextToken, options) => {
          const page = await this.ec2.describeInstanceTypes(
            { InstanceTypes, NextToken },
            options,
          );
          return [page.InstanceTypes, page.NextToken];
        },
      );
      for (const info of infos)
        this.#hasInstanceStore.set(
          info.InstanceType,
          Boolean(info.InstanceStorageSupported),
        );
    }
  }

  async #spotRequests(
    calls: Calls,
    instances: Instance[],
  ): Promise<SpotInstanceRequest[]> {
    const requests: SpotInstanceRequest[] = [];
    for (const Values of chunk(
      compact(instances.map(each => each.SpotInstanceRequestId)),
      BATCH_SIZE,
    )) {
      const Filters = [{ Name: 'spot-instance-request-id', Values }];
      requests.push(
        ...(await calls.pages<SpotInstanceRequest>(
          'ec2:DescribeSpotInstanceRequests',
          async (NextToken, options) => {
            const page = await this.ec2.describeSpotInstanceRequests(
              { Filters, NextToken },
              options,
            );
            return [page.SpotInstanceRequests, page.NextToken];
          },
        )),
      );
    }
    return requests;
  }

  async #isProtected(calls: Calls, InstanceId: string): Promise<boolean> {
    const answer = await calls
      .send('ec2:DescribeInstanceAttribute', options =>
        this.ec2.describeInstanceAttribute(
          { InstanceId, Attribute: 'disableApiStop' },
          options,
        ),
      )
      .catch(unlessGone);
    if (answer?.DisableApiStop?.Value) this.#protected.add(InstanceId);
    else this.#protected.delete(InstanceId);
    return this.#protected.has(InstanceId);
  }
}
