import { setTimeout as delay } from 'node:timers/promises';
import { EntityAvailability } from 'backstage-plugin-sleep-cycles-common';
import { eventually } from 'sleep-cycles-sandbox';
import { range } from 'lodash';
import { inShop, manifestOf } from '../rig/manifests';
import { FaultRun } from './FaultRun';
import {
  cronJobPath,
  DELETIONS_PER_HOUR,
  Live,
  pathOf,
  SAVED,
  scalerPath,
  STATE,
  Subject,
} from './World';

const MINUTE = 60_000;
// So that polls and retries come soon.
const CLOUD_STEP = 10_000;
const PATIENCE = 2 * MINUTE;

function ensure(holds: unknown, breach: string): void {
  if (!holds) throw new Error(breach);
}

const hasMarks = ({ metadata }: Live) =>
  Object.keys({ ...metadata.labels, ...metadata.annotations }).some(key =>
    key.startsWith('sleep-cycles/'),
  );
const describe = ({ metadata, spec, status }: Live) =>
  `${metadata.name} is at ${spec.replicas} with ${JSON.stringify({ labels: metadata.labels, status })}`;

/** Asks for passes until a check holds, with the clock moving on by `step` each time. */
function settle(
  { rig, nudge }: FaultRun,
  check: () => Promise<void>,
  step = 0,
): Promise<void> {
  return eventually(
    () =>
      check().catch(async error => {
        await rig.travel(rig.now + step);
        await nudge();
        throw error;
      }),
    PATIENCE,
    400,
  );
}

function settleOrShowPlan(
  run: FaultRun,
  check: () => Promise<void>,
  step: number,
): Promise<void> {
  return settle(run, check, step).catch(async ({ message }) => {
    const plan = await run.ask('GET', '/clusters/dev/tasks/sleep/plan');
    const pods = await run.rig.sandbox.kubectl([
      'get',
      'pods',
      '-A',
      '-o',
      'wide',
    ]);
    throw new Error(`${message}\n${JSON.stringify(plan)}\n${pods}`);
  });
}

async function ensureAwake(
  { rig }: FaultRun,
  subject: Subject,
  promise: number,
): Promise<void> {
  const live = await rig.admin.get<Live>(pathOf(subject));
  ensure(
    live.spec.replicas === subject.count && !hasMarks(live),
    `Promise ${promise}: ${describe(live)}, and should be awake with ${subject.count}. It was ${subject.changes.join('; ') || 'left alone'}`,
  );
}

async function ensureAsleep(
  { rig }: FaultRun,
  subject: Subject,
): Promise<void> {
  const live = await rig.admin.get<Live>(pathOf(subject));
  const { labels } = live.metadata;
  ensure(
    live.spec.replicas === 0 &&
      labels[STATE] === 'asleep' &&
      Number(labels[SAVED]) === subject.count,
    `Promise 1: ${describe(live)}, and should be asleep with ${subject.count} saved`,
  );
}

async function ensureDeploysWork({ rig, world }: FaultRun): Promise<void> {
  const items = world.subjects
    .filter(({ isApplied }) => isApplied)
    .map(subject => manifestOf({ ...subject, count: 9 }));
  const apply =
    'apply --server-side --field-manager=helm --dry-run=server --validate=false -n shop -f -'.split(
      ' ',
    );
  // People who scale and roll back cause conflicts of their own.
  const refusal = await rig.sandbox
    .kubectl(apply, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }))
    .then(
      () => '',
      ({ stderr }) => stderr,
    );
  ensure(!refusal.includes('"sleep-cycles"'), `Promise 6: ${refusal}`);
}

async function ensureScaled(
  { rig }: FaultRun,
  replicas: number,
): Promise<void> {
  const scaler = await rig.admin.get<Live>(scalerPath('scaled'));
  const target = await rig.admin.get<Live>(inShop('deployments', 'scaled'));
  ensure(
    target.spec.replicas === replicas && hasMarks(scaler) === (replicas === 0),
    `Promise 1: KEDA's target is at ${target.spec.replicas} and not ${replicas}, with ${JSON.stringify(scaler.metadata.labels)}`,
  );
}

/** By day, every replica must show the pods that the API server says are ready. */
async function checkShown({ rig, world }: FaultRun): Promise<void> {
  const paths = [
    ...world.subjects.filter(({ isLabelled }) => isLabelled).map(pathOf),
    ...['scaled', 'pinned'].map(name => inShop('deployments', name)),
  ];
  await eventually(
    async () => {
      for (const path of paths) {
        const live = await rig.admin.get<Live>(path);
        const ready = live.status?.readyReplicas ?? 0;
        ensure(
          ready === live.spec.replicas,
          `The sandbox has not made all pods ready: ${describe(live)}`,
        );
        for (const backend of rig.backends) {
          const { clusters } = await backend.request<EntityAvailability>(
            'GET',
            `/entities/component/default/${live.metadata.name}`,
          );
          const [{ state, workloads }] = clusters;
          ensure(
            workloads[0].ready === ready && state === 'awake',
            `Promise 9: ${describe(live)}, and reads ${JSON.stringify(workloads)}`,
          );
        }
      }
    },
    PATIENCE,
    400,
  );
}

/** Each deletion is checked as it comes. This checks that they do come, though one node can never be drained. */
async function checkRotation(run: FaultRun): Promise<void> {
  const { deleted } = run.pool.google;
  const before = deleted.length;
  // A kill time that was chosen before the clock jumped back may lie days ahead.
  await run.rig.travel(Math.max(run.rig.now, run.latest) + 120 * MINUTE);
  await settle(
    run,
    async () =>
      ensure(deleted.length > before, 'Promise 10: no machine was replaced'),
    2000,
  );
}

async function checkDay(run: FaultRun): Promise<void> {
  const { admin } = run.rig;
  // Nobody asks for a pass: a morning's wake has to come by the scheduler alone.
  await eventually(
    async () => {
      for (const subject of run.world.subjects)
        await ensureAwake(run, subject, subject.isLabelled ? 1 : 4);
      const cronJob = await admin.get<Live>(cronJobPath('nightly'));
      ensure(
        !cronJob.spec.suspend && !hasMarks(cronJob),
        'Promise 1: the CronJob is not as it was',
      );
      const spare = await admin.get<Live>('/api/v1/nodes/spare');
      ensure(
        !spare.spec.unschedulable && !hasMarks(spare),
        'Promise 4: our cordon is still on',
      );
      await ensureScaled(run, 2);
      await ensureDeploysWork(run);
    },
    PATIENCE,
    400,
  );
  for (const subject of run.world.subjects)
    Object.assign(subject, { counts: new Set([subject.count]), changes: [] });
}

async function checkNight(run: FaultRun): Promise<void> {
  const { rig, world } = run;
  const steered = world.subjects.filter(({ isLabelled }) => isLabelled);
  const allAsleep = async () => {
    for (const subject of world.subjects)
      await (subject.isLabelled
        ? ensureAsleep(run, subject)
        : ensureAwake(run, subject, 4));
    await ensureScaled(run, 0);
    await ensureDeploysWork(run);
  };
  await settleOrShowPlan(run, allAsleep, MINUTE);
  if (steered.length === 0) return;

  const subject = run.dice.pick(steered);
  await rig.admin.patch(`${pathOf(subject)}/scale`, { spec: { replicas: 1 } });
  await settle(run, async () => {
    const tab = await run.ask<EntityAvailability>(
      'GET',
      `/entities/component/default/${subject.name}`,
    );
    const reason = tab?.clusters[0].workloads[0]?.skip?.reason;
    ensure(
      reason === 'grace',
      `Promise 5: ${subject.name} was scaled up at night, and its tab says ${reason}`,
    );
  });
  await run.nudge();
  await delay(500);
  ensure(
    (await rig.admin.get<Live>(pathOf(subject))).spec.replicas === 1,
    `Promise 5: ${subject.name} got no grace`,
  );
  await settle(run, allAsleep, 20 * MINUTE);
}

async function checkDeletions(run: FaultRun): Promise<void> {
  const { world } = run;
  await settle(
    run,
    async () => {
      for (const path of world.doomed) {
        ensure(
          !(await world.targets.exists(path)),
          `${path} is due, and was not deleted`,
        );
        world.doomed.delete(path);
      }
    },
    10 * MINUTE,
  );
  for (const path of world.spared)
    ensure(await world.targets.exists(path), `Promise 8: ${path} was deleted`);
}

/** Both replicas race for one pod more than a fresh hour allows. */
async function checkCap(run: FaultRun): Promise<void> {
  const { rig, world } = run;
  await rig.travel(rig.now + 61 * MINUTE);
  const pods = await Promise.all(
    range(DELETIONS_PER_HOUR + 1).map(() => world.targets.addStuckPod()),
  );
  pods.forEach(path => world.doomed.add(path));
  const left = async () =>
    (await Promise.all(pods.map(path => world.targets.exists(path)))).filter(
      Boolean,
    ).length;
  await settle(run, async () =>
    ensure((await left()) <= 1, 'Stuck pods were not deleted'),
  );
  await Promise.all(
    rig.backends.map(backend =>
      backend.request('POST', '/clusters/dev/tasks/terminatingPods/runs'),
    ),
  );
  await delay(700);
  ensure(
    (await left()) === 1,
    'Promise 8: more pods were deleted than the cap allows',
  );
}

/** With every fault healed, takes the clock through a day and a night. @throws the first breach */
export async function checkPromises(run: FaultRun): Promise<void> {
  const { rig, world } = run;
  await run.endOverrides();
  await rig.travel(rig.next('09:00'));
  await checkDay(run);
  await settleOrShowPlan(run, () => run.cloud.check('day'), CLOUD_STEP);
  await checkShown(run);
  await rig.travel(rig.next('19:00'));
  await checkNight(run);
  await settleOrShowPlan(run, () => run.cloud.check('night'), CLOUD_STEP);
  await checkDeletions(run);
  await checkCap(run);
  await checkRotation(run);

  for (const [path, { promise, generation }] of world.bystanders) {
    const live = await rig.admin.get<Live>(path);
    const isUntouched =
      live.metadata.generation === generation &&
      live.metadata.managedFields.every(
        ({ manager }) => manager !== 'sleep-cycles',
      );
    ensure(
      isUntouched,
      `Promise ${promise}: ${describe(live)}, and should never have been written to`,
    );
  }
  ensure(
    (await rig.admin.get<Live>('/api/v1/nodes/cordoned')).spec.unschedulable,
    "Promise 2: someone else's cordon was lifted",
  );
  ensure(run.network.breaches.length === 0, run.network.breaches.join('\n'));
}
