import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { AdminClient } from './AdminClient';
import { kubeconfigFor } from './kubeconfigFor';
import { Programs, toFlags } from './Programs';

const HOST = '127.0.0.1';

const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['ResponseStarted', 'ResponseComplete'],
  rules: [
    { level: 'Metadata', userGroups: ['system:serviceaccounts'] },
    { level: 'None' },
  ],
};

/** etcd, kube-apiserver, the controller manager and the scheduler, from the PATH, on loopback. */
export class ControlPlane {
  readonly url: string;
  readonly caFile: string;
  readonly kubeconfig: string;
  readonly auditLog: string;
  readonly admin: AdminClient;
  readonly programs: Programs;
  readonly #token = randomUUID();

  static async start(
    folder: string,
    hasControllers: boolean,
  ): Promise<ControlPlane> {
    const freePort = () => getPort({ host: HOST });
    const plane = new ControlPlane(folder, {
      api: await freePort(),
      etcd: await freePort(),
      peer: await freePort(),
    });
    try {
      await plane.#start();
      if (hasControllers) await plane.#startControllers();
    } catch (error) {
      await plane.stop();
      throw error;
    }
    return plane;
  }

  private constructor(
    private readonly folder: string,
    private readonly ports: Record<'api' | 'etcd' | 'peer', number>,
  ) {
    this.url = `https://${HOST}:${ports.api}`;
    this.caFile = join(folder, 'certs/apiserver.crt');
    this.kubeconfig = join(folder, 'kubeconfig');
    this.auditLog = join(folder, 'audit.log');
    this.programs = new Programs(folder);
    this.admin = new AdminClient(this.url, this.caFile, this.#token);
  }

  async #start(): Promise<void> {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const files = {
      'service-account.key': privateKey.export({ type: 'sec1', format: 'pem' }),
      'tokens.csv': `${this.#token},admin,admin,system:masters\n`,
      'audit.json': JSON.stringify(AUDIT_POLICY),
      kubeconfig: kubeconfigFor({
        url: this.url,
        caFile: this.caFile,
        token: this.#token,
      }),
    };
    for (const [name, content] of Object.entries(files)) {
      writeFileSync(join(this.folder, name), content, { mode: 0o600 });
    }

    const client = `http://${HOST}:${this.ports.etcd}`;
    const peer = `http://${HOST}:${this.ports.peer}`;
    await this.#run('etcd', {
      'data-dir': 'etcd',
      'listen-client-urls': client,
      'advertise-client-urls': client,
      'listen-peer-urls': peer,
      'initial-advertise-peer-urls': peer,
      'initial-cluster': `default=${peer}`,
      'unsafe-no-fsync': true,
    });
    await this.startApiServer();
  }

  async #startControllers(): Promise<void> {
    const common = {
      kubeconfig: 'kubeconfig',
      'leader-elect': false,
      'secure-port': 0,
      'kube-api-qps': 200,
      'kube-api-burst': 400,
    };
    // With no heartbeats from a kubelet, the lifecycle controller would mark every node down.
    await this.#run('kube-controller-manager', {
      ...common,
      controllers: '*,-node-lifecycle-controller',
    });
    await this.#run('kube-scheduler', common);
  }

  async startApiServer(): Promise<void> {
    await this.#run('kube-apiserver', {
      'etcd-servers': `http://${HOST}:${this.ports.etcd}`,
      'bind-address': HOST,
      'advertise-address': HOST,
      'secure-port': this.ports.api,
      'endpoint-reconciler-type': 'none',
      'cert-dir': 'certs',
      'service-cluster-ip-range': '10.0.0.0/16',
      'token-auth-file': 'tokens.csv',
      'authorization-mode': 'RBAC',
      'service-account-issuer': 'https://kubernetes.default.svc',
      'service-account-key-file': 'service-account.key',
      'service-account-signing-key-file': 'service-account.key',
      'disable-admission-plugins': 'ServiceAccount',
      'audit-policy-file': 'audit.json',
      'audit-log-path': 'audit.log',
      // In megabytes. It is read by offset, so it must not rotate.
      'audit-log-maxsize': 100_000,
    });
    await this.programs.untilReady('kube-apiserver', () =>
      this.admin.isReady(),
    );
  }

  stopApiServer(): Promise<void> {
    return this.programs.kill('kube-apiserver');
  }

  /**
   * For a plane with controllers, which restart too. One that stays up can miss a pod's event,
   * and then leaves that workload alone for five minutes.
   */
  async restart(): Promise<void> {
    for (const program of ['kube-controller-manager', 'kube-scheduler'])
      await this.programs.kill(program);
    await this.stopApiServer();
    await this.startApiServer();
    await this.#startControllers();
  }

  stop(): Promise<void> {
    this.admin.close();
    return this.programs.stop();
  }

  #run(program: string, flags: Record<string, unknown>): Promise<void> {
    return this.programs.run(program, toFlags(flags));
  }
}
