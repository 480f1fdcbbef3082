import {
  ClusterConfig,
  parseInstance,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Command } from 'commander';
import { Output } from '../Output';
import { checked, repeated } from '../Subcommand';
import { isConfig, loadConfig } from './loadConfig';
import { YamlDocument } from './YamlDocument';

export interface SettingsOptions {
  config?: string[];
  cluster?: string;
  instance?: string;
}

export function withSettingsOptions(command: Command): Command {
  return command
    .option(
      '--config <file>',
      'an app-config.yaml to take the settings from; repeat it to merge several',
      repeated(String),
    )
    .option('--cluster <name>', 'which of its clusters, if it lists several')
    .option(
      '--instance <name>',
      'sleepCycles.instance (default: that of --config, or "default")',
      checked(parseInstance),
    );
}

/** One cluster's settings, from the given files or else the defaults. */
export async function clusterSettings(
  { config: files = [], cluster: name, instance }: SettingsOptions,
  output: Output,
): Promise<ClusterConfig> {
  const documents = (await Promise.all(files.map(YamlDocument.readAll)))
    .flat()
    .filter(isConfig);
  if (files.length && documents.length === 0)
    throw new Error(`There is no sleepCycles key in ${files.join(', ')}`);
  const { clusters, isInstanceFromVariable } = await loadConfig(
    documents,
    [name ?? 'default'],
    output.warn,
  );
  if (isInstanceFromVariable && !instance && clusters[0].instance === 'default')
    throw new Error(
      'sleepCycles.instance comes from a variable or file that this machine may lack. Pass --instance',
    );
  const named = clusters.filter(
    ({ annotationContext }) =>
      !name || annotationContext.suffixes.includes(name),
  );
  if (named.length !== 1)
    throw new Error(
      `Choose a cluster with --cluster: ${clusters.map(cluster => cluster.name).join(', ')}`,
    );
  return { ...named[0], instance: instance ?? named[0].instance };
}
