import { ConfigReader } from '@backstage/config';
import { readConfig } from './readConfig';

const read = sleepCycles =>
  readConfig(
    new ConfigReader({
      sleepCycles: { timezone: 'Europe/Rome', ...sleepCycles },
    }),
  );
const withSleep = sleep => ({ tasks: { sleep }, clusters: [{ name: 'dev' }] });

describe('configuration', () => {
  it.each([
    [{ timezone: undefined }, 'sleepCycles.timezone: is required'],
    [{ timezone: 'Rome' }, 'sleepCycles.timezone: "Rome"'],
    [
      {
        clusters: [{ name: 'acme', alias: 'qa' }],
        environments: [{ name: 'QA', namespaces: ['qa'] }],
      },
      'sleepCycles.environments[0].name: "qa" names a cluster',
    ],
    [
      { environments: [{ name: 'qa' }] },
      'sleepCycles.environments[0]: takes namespaces or',
    ],
    [
      { environments: [{ name: 'qa', namespaces: ['qa'], clusters: ['dev'] }] },
      'sleepCycles.environments[0].clusters: "dev"',
    ],
    [
      { environments: [{ name: 'qa', namespaces: ['qa'], schedule: 'offce' }] },
      'sleepCycles.environments[0].schedule: "offce"',
    ],
    [
      { tasks: { sleep: { discovery: ['helm'] } } },
      'sleepCycles.tasks.sleep.discovery[0]',
    ],
    [{ instance: 'two words' }, 'sleepCycles.instance'],
    [{ dryRun: 'perhaps' }, 'sleepCycles.dryRun: must be true or false'],
    [{ maxOverride: 14 }, 'sleepCycles.maxOverride: "14" has no unit'],
    [
      { maxOverride: '1M' },
      'sleepCycles.maxOverride: "1M" could mean minutes or months',
    ],
    [
      { schedules: { night: { sleepCron: '@daily', wakeCron: '0 0 * * *' } } },
      'sleepCycles.schedules.night: "@daily" never puts it to sleep',
    ],
    [
      { tasks: { kill: { blockedHours: '00:00 - 23:59' } } },
      'sleepCycles.tasks.kill.blockedHours: allowedHours less',
    ],
    [{ catalog: { refresh: 0 } }, 'sleepCycles.catalog.refresh'],
    [
      { additionalProtectedNamespaces: ['a,b'] },
      'sleepCycles.additionalProtectedNamespaces[0]',
    ],
    [
      { schedules: { night: { awake: 'Mon 9-5' } } },
      'sleepCycles.schedules.night.awake: "9-5"',
    ],
    [
      { schedules: { night: { sleepCron: '@daily' } } },
      'sleepCycles.schedules.night: takes either',
    ],
    [
      {
        tasks: {
          kill: {
            allowedHours: ['09:00 - 12:00, 13:00 - 18:00'],
            blockedHours: ['07:00 - 19:00'],
          },
        },
      },
      'sleepCycles.tasks.kill.blockedHours: allowedHours less',
    ],
    [
      { tasks: { kill: { allowedHours: '09:00 - 09:00' } } },
      'sleepCycles.tasks.kill.allowedHours: allowedHours less',
    ],
    [
      { tasks: { kill: { blockedHours: ['9 - 17'] } } },
      'sleepCycles.tasks.kill.blockedHours: "9-17"',
    ],
    [
      { tasks: { kill: { maxUnavailable: 0 } } },
      'sleepCycles.tasks.kill.maxUnavailable',
    ],
    [{ tasks: { kill: { minAge: '25h' } } }, 'sleepCycles.tasks.kill.minAge'],
    [
      { tasks: { drain: { nodeSelectors: [''] } } },
      'sleepCycles.tasks.drain.nodeSelectors[0]',
    ],
    [
      {
        tasks: { resourceLabels: { labels: { owner: 'group:default/team' } } },
      },
      'is not a resource label value',
    ],
    [
      { tasks: { resourceLabels: { labels: { 'goog-x': 'y' } } } },
      "Google's own",
    ],
    [
      {
        tasks: { resourceLabels: { enabled: true } },
        clusters: [{ name: 'dev' }],
      },
      'sleepCycles.clusters[0].gke',
    ],
    [
      {
        tasks: { idleKnative: { enabled: true } },
        clusters: [{ name: 'dev' }],
      },
      'sleepCycles.tasks.idleKnative.namespaces: is required',
    ],
    [
      { tasks: { idleKnative: { threshold: 0 } } },
      'sleepCycles.tasks.idleKnative.threshold',
    ],
    [
      { tasks: { conditionalTtl: { allowedKinds: ['*'] } } },
      'sleepCycles.tasks.conditionalTtl.allowedKinds: "*"',
    ],
    [
      { tasks: { conditionalTtl: { allowedSinks: ['hooks.example'] } } },
      'sleepCycles.tasks.conditionalTtl.allowedSinks',
    ],
    [{ tasks: { nap: {} } }, 'sleepCycles.tasks.nap: is not a known key'],
    [
      withSleep({ namespaceSelector: '' }),
      'sleepCycles.tasks.sleep.namespaceSelector',
    ],
    [
      withSleep({ excludeSelectors: ['a=b=c'] }),
      'sleepCycles.tasks.sleep.excludeSelectors[0]',
    ],
    [withSleep({ kinds: ['Pod'] }), 'sleepCycles.tasks.sleep.kinds[0]'],
    [
      { clusters: [{ name: 'dev', tasks: { sleep: { grace: 'long' } } }] },
      'sleepCycles.clusters[0].tasks.sleep.grace: "long"',
    ],
    [
      { clusters: [{ name: 'dev', auth: { type: 'token' } }] },
      'sleepCycles.clusters[0].auth: takes one of token and tokenFile',
    ],
    [
      { clusters: [{ name: 'dev' }, { name: 'lab', alias: 'dev' }] },
      'sleepCycles.clusters[1]: "dev"',
    ],
  ])('names the key at fault in %j', (config, message) => {
    expect(() => read(config)).toThrow(message);
  });

  it.each([
    '90m',
    '1h30m',
    '1.5h',
    '1h 30m',
    '90 minutes',
    'PT1H30M',
    { hours: 1, minutes: 30 },
  ])('reads the duration %j', grace => {
    expect(read(withSleep({ grace })).clusters[0].tasks.sleep.grace).toBe(
      5_400_000,
    );
  });

  it("replaces a duration with a cluster's, whatever their units, and adds up their resource labels", () => {
    const tasksWith = (grace, labels) => ({
      sleep: { grace },
      resourceLabels: { labels },
    });
    const [{ tasks }] = read({
      tasks: tasksWith({ hours: 2 }, { team: 'a', env: 'any' }),
      clusters: [
        { name: 'dev', tasks: tasksWith({ minutes: 10 }, { env: 'dev' }) },
      ],
    }).clusters;
    expect([tasks.sleep.grace, tasks.resourceLabels.labels]).toEqual([
      600_000,
      { team: 'a', env: 'dev' },
    ]);
  });

  it('lays a cluster over the global settings: protections add up, and any dry run holds', () => {
    const [dev, lab] = read({
      protectedNamespaces: ['vault'],
      tasks: { sleep: { dryRun: 'true', grace: 0, namespaces: ['a', 'b'] } },
      clusters: [
        {
          name: 'dev',
          timezone: 'Asia/Tokyo',
          protectedNamespaces: ['db-*'],
          tasks: { sleep: { dryRun: false, namespaces: ['c'] } },
        },
        { name: 'lab' },
      ],
    }).clusters;
    expect(dev.tasks.sleep).toMatchObject({
      dryRun: true,
      grace: 0,
      timezone: 'Asia/Tokyo',
      namespaces: { entries: ['c'] },
    });
    expect(lab.tasks.sleep).toMatchObject({
      timezone: 'Europe/Rome',
      namespaces: { entries: ['a', 'b'] },
    });
    expect(
      ['vault', 'db-1', 'my-vault', 'kube-system'].map(name =>
        dev.protectedNamespaces.has(name),
      ),
    ).toEqual([true, true, false, false]);
  });
});
