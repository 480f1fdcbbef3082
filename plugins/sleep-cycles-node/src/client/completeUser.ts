import { spawn, SpawnOptions } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { OutgoingHttpHeaders } from 'node:http';
import { dirname, resolve } from 'node:path';
import type { Cluster, KubeConfig } from '@kubernetes/client-node';
import { MINUTE } from '../time';

interface Exec {
  apiVersion?: string;
  command?: string;
  env?: Array<{ name: string; value: string }> | null;
  interactiveMode?: string;
  provideClusterInfo?: boolean;
}

interface RawUser {
  token?: string;
  tokenFile?: string;
  as?: string;
  'as-uid'?: string;
  'as-groups'?: string[];
  'as-user-extra'?: Record<string, string[]>;
  exec?: Exec;
}

interface RawCluster {
  extensions?: Array<{ name: string; extension: unknown }>;
}

interface RawFile {
  folder: string;
  users?: Array<{ name: string; user?: RawUser }>;
  clusters?: Array<{ name: string; cluster: RawCluster }>;
}

const EXEC_EXTENSION = 'client.authentication.k8s.io/exec';

async function readRaw(paths: string[]): Promise<RawFile[]> {
  const { loadYaml } = await import('@kubernetes/client-node');
  return Promise.all(
    paths.map(async file => ({
      ...loadYaml<RawFile>(await readFile(file, 'utf8')),
      folder: dirname(file),
    })),
  );
}

function impersonationOf(user: RawUser): OutgoingHttpHeaders {
  const headers: OutgoingHttpHeaders = {};
  if (user['as-uid']) headers['Impersonate-Uid'] = user['as-uid'];
  if (user['as-groups']?.length)
    headers['Impersonate-Group'] = user['as-groups'];
  for (const [key, values] of Object.entries(user['as-user-extra'] ?? {}))
    headers[`Impersonate-Extra-${encodeURIComponent(key)}`] = values;
  if (!user.as && Object.keys(headers).length)
    throw new Error(
      "The kubeconfig's as-groups, as-uid and as-user-extra need a user in as",
    );
  return headers;
}

async function describeCluster(cluster: Cluster, raw?: RawCluster) {
  return {
    server: cluster.server,
    'tls-server-name': cluster.tlsServerName,
    'insecure-skip-tls-verify': cluster.skipTLSVerify || undefined,
    'certificate-authority-data': cluster.caFile
      ? await readFile(cluster.caFile, 'base64')
      : cluster.caData,
    'proxy-url': cluster.proxyUrl,
    config: raw?.extensions?.find(({ name }) => name === EXEC_EXTENSION)
      ?.extension,
  };
}

function completeExec(exec: Exec, folder: string, cluster?: object): Exec {
  const { apiVersion, command, env, interactiveMode } = exec;
  if (interactiveMode === 'Always')
    throw new Error(
      "The kubeconfig's exec plugin has interactiveMode: Always, and gets no terminal here",
    );
  const info = {
    apiVersion,
    kind: 'ExecCredential',
    spec: { interactive: false, cluster },
  };
  return {
    ...exec,
    // A bare name is looked up on the PATH.
    command: /[\\/]/.test(command ?? '') ? resolve(folder, command!) : command,
    env: [
      ...(env ?? []),
      { name: 'KUBERNETES_EXEC_INFO', value: JSON.stringify(info) },
    ],
  };
}

async function readToken(path: string, fallback?: string): Promise<string> {
  try {
    return (await readFile(path, 'utf8')).trim();
  } catch (error) {
    if (fallback) return fallback;
    // The message quotes the path, where someone may have put the token itself.
    const { code } = error as NodeJS.ErrnoException;
    throw new Error(`The kubeconfig's tokenFile cannot be read (${code})`);
  }
}

/** The library has no setting for it, and each retry would leave one more plugin that waits for a login. */
function limitExecTime(kubeConfig: KubeConfig): void {
  const { authenticators } = kubeConfig as unknown as {
    authenticators: object[];
  };
  for (const authenticator of authenticators)
    if ('execFn' in authenticator)
      authenticator.execFn = (
        command: string,
        args: string[],
        options: SpawnOptions,
      ) => spawn(command, args, { ...options, timeout: MINUTE });
}

/** Gives the current user what kubectl takes from the files that were loaded, and the client library drops. */
export async function completeUser(
  kubeConfig: KubeConfig,
  paths: string[],
): Promise<void> {
  const user = kubeConfig.getCurrentUser();
  const cluster = kubeConfig.getCurrentCluster()!;
  const files = await readRaw(paths);
  const [found] = files.flatMap(({ users, folder }) =>
    (users ?? [])
      .filter(({ name }) => name === user?.name)
      .map(entry => ({ raw: entry.user ?? {}, folder })),
  );
  if (!user || !found) return;
  const { raw, folder } = found;

  if (raw.exec) {
    const rawCluster = files
      .flatMap(({ clusters }) => clusters ?? [])
      .find(({ name }) => name === cluster.name)?.cluster;
    const described = raw.exec.provideClusterInfo
      ? await describeCluster(cluster, rawCluster)
      : undefined;
    Object.assign(user, { exec: completeExec(raw.exec, folder, described) });
    limitExecTime(kubeConfig);
  }

  const impersonation = impersonationOf(raw);
  const apply = kubeConfig.applyToHTTPSOptions.bind(kubeConfig);
  kubeConfig.applyToHTTPSOptions = async options => {
    if (raw.tokenFile)
      Object.assign(user, {
        token: await readToken(resolve(folder, raw.tokenFile), raw.token),
      });
    await apply(options).catch(error => {
      // A JSON error quotes the plugin's output, which may be a credential.
      throw raw.exec && error.name === 'SyntaxError'
        ? new Error("The kubeconfig's exec plugin did not print JSON")
        : error;
    });
    Object.assign(options.headers!, impersonation);
  };
}
