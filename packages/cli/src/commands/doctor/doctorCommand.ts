import { ClusterStatus } from 'backstage-plugin-sleep-cycles-common';
import { BackendClient } from '../../backend/BackendClient';
import { counted, EXIT } from '../../Output';
import { Subcommand } from '../../Subcommand';
import { checkAccess } from './checkAccess';
import { checkIngress } from './checkIngress';
import { checkRemovedClusters } from './checkRemovedClusters';
import { checkTasks } from './checkTasks';
import { checkTonight } from './checkTonight';
import { Finding } from './Finding';

interface DoctorOptions {
  url?: string;
  cluster?: string;
}

function toLines({ check, result, message, details = [] }: Finding): string[] {
  return [
    `  ${(result === 'problem' ? 'PROBLEM' : result).padEnd(9)}${check.padEnd(12)}${message}`,
    ...details.map(detail => `${' '.repeat(23)}- ${detail}`),
  ];
}

export const doctorCommand: Subcommand<DoctorOptions> = {
  define: program =>
    program
      .command('doctor')
      .summary('check each cluster, and say what would sleep tonight')
      .description(
        'Checks the credential, the rights, the metrics and the ingress of each configured cluster, and says what would sleep tonight and why the rest would not. It changes and wakes nothing.',
      )
      .option('--cluster <name>', 'only this cluster')
      .option('--url <url>', "the backend's address (default: BACKSTAGE_URL)"),
  async run({ url, cluster: name }, output) {
    const backend = BackendClient.fromEnvironment(url);
    const clusters = name
      ? [await backend.request<ClusterStatus>('GET', ['clusters', name])]
      : await backend.request<ClusterStatus[]>('GET', ['clusters']);
    let problems = 0;
    const report = (heading: string, findings: Finding[]) => {
      problems += findings.filter(({ result }) => result === 'problem').length;
      output.print([heading, ...findings.flatMap(toLines), ''].join('\n'));
    };
    for (const cluster of clusters)
      report(cluster.name, [
        ...checkAccess(cluster),
        ...checkTasks(cluster),
        await checkIngress(cluster, backend),
        ...(await checkTonight(cluster, backend)),
      ]);
    const removed = name ? [] : await checkRemovedClusters(backend);
    if (removed.length) report('No longer configured', removed);
    if (clusters.length === 0) {
      output.print(
        'No cluster is listed under sleepCycles.clusters, so nothing sleeps.',
      );
      return EXIT.incomplete;
    }
    output.print(
      `${counted(problems, 'problem')} on ${counted(clusters.length, 'cluster')}`,
    );
    return problems ? EXIT.incomplete : EXIT.ok;
  },
};
