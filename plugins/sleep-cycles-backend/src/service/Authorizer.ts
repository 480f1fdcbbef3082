import {
  BackstageCredentials,
  PermissionsService,
  UserInfoService,
} from '@backstage/backend-plugin-api';
import { NotAllowedError } from '@backstage/errors';
import {
  AuthorizePermissionRequest,
  AuthorizeResult,
  Permission,
} from '@backstage/plugin-permission-common';
import {
  clusterOperatePermission,
  entityControlPermission,
  entityWakePermission,
  namespaceControlPermission,
  namespaceWakePermission,
  Viewer,
} from 'backstage-plugin-sleep-cycles-common';
import {
  normalizeEntityRef,
  OWNERS_MARK,
  SleepCyclesConfig,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Cluster } from '../clusters/Cluster';

export type CallerCredentials = BackstageCredentials<
  { type: 'user'; userEntityRef: string } | { type: 'service'; subject: string }
>;

/** An entity, or a namespace, which has no ref. */
export interface Owned {
  ref?: string;
  owners?: string[];
}

/** What it takes to wake a scope and end one's own overrides on it, and what it takes to do the rest. */
export type ControlPermissions = [wake: Permission, control: Permission];

export const CONTROL_PERMISSIONS = {
  entity: [entityWakePermission, entityControlPermission],
  namespace: [namespaceWakePermission, namespaceControlPermission],
  cluster: [clusterOperatePermission, clusterOperatePermission],
} satisfies Record<string, ControlPermissions>;

/** What the rights to an override on a cluster, or on one of its namespaces, go by. */
export function controlOfPlace(
  cluster: Cluster | undefined,
  namespace: string | undefined,
): { permissions: ControlPermissions; subject?: Owned } {
  return namespace
    ? {
        permissions: CONTROL_PERMISSIONS.namespace,
        subject: cluster?.namespaces.get({ name: namespace }),
      }
    : { permissions: CONTROL_PERMISSIONS.cluster };
}

const RESERVED = new Map<Permission, string>([
  [entityControlPermission, 'owners and admins'],
  [
    namespaceControlPermission,
    `admins and the groups in the namespace's ${OWNERS_MARK}`,
  ],
  [clusterOperatePermission, 'those under sleepCycles.admins'],
]);

export function refOf({ principal }: CallerCredentials): string {
  return principal.type === 'user'
    ? principal.userEntityRef
    : principal.subject;
}

/** A service's subject need not be an entity ref. */
function normalize(identity: string): string {
  return normalizeEntityRef(identity) ?? identity.toLowerCase();
}

function holdersOf({ ref, owners = [] }: Owned = {}): string[] {
  // A Group has no owner, so its members stand for one.
  return ref?.startsWith('group:') ? [...owners, ref] : owners;
}

/** Applies the permission policy and, unless `access` is `policy`, the rules on owners and admins. */
export class Authorizer {
  constructor(
    private readonly config: Pick<SleepCyclesConfig, 'access' | 'admins'>,
    private readonly permissions: PermissionsService,
    private readonly userInfo: UserInfoService,
  ) {}

  async allows(
    credentials: CallerCredentials,
    permission: Permission,
    subject?: Owned,
  ): Promise<boolean> {
    return !(await this.#refusal(credentials, permission, subject));
  }

  async describeViewer(
    credentials: CallerCredentials,
    permissions: ControlPermissions,
    subject?: Owned,
  ): Promise<Viewer> {
    const granted = await this.grantedOf(
      credentials,
      permissions,
      subject?.ref,
    );
    return this.viewerWith(granted, credentials, permissions, subject);
  }

  /** Like `describeViewer`, where the policy has been asked already. */
  async viewerWith(
    granted: Permission[],
    credentials: CallerCredentials,
    permissions: ControlPermissions,
    subject?: Owned,
  ): Promise<Viewer> {
    const [mayWake, mayControl] = await Promise.all(
      permissions.map(
        async permission =>
          !(await this.#refusal(credentials, permission, subject, granted)),
      ),
    );
    const viewer = { ref: refOf(credentials), mayWake, mayControl };
    const owners = holdersOf(subject);
    return mayControl || (await this.ownershipTest(credentials))(owners)
      ? viewer
      : { ...viewer, owners };
  }

  /** @param granted - From `grantedOf`, if the policy has been asked already. */
  async require(
    credentials: CallerCredentials,
    permission: Permission,
    subject?: Owned,
    granted?: Permission[],
  ): Promise<void> {
    const refusal = await this.#refusal(
      credentials,
      permission,
      subject,
      granted,
    );
    if (refusal) throw new NotAllowedError(refusal);
  }

  /** Those that the permission policy allows, in one call. The rules on owners and admins come on top. */
  async grantedOf(
    credentials: CallerCredentials,
    permissions: Permission[],
    resourceRef?: string,
  ): Promise<Permission[]> {
    const answers = await this.permissions.authorize(
      permissions.map(
        permission =>
          ({ permission, resourceRef }) as AuthorizePermissionRequest,
      ),
      { credentials },
    );
    return permissions.filter(
      (_, index) => answers[index].result === AuthorizeResult.ALLOW,
    );
  }

  /** Why the caller lacks a permission, if they do. */
  async #refusal(
    credentials: CallerCredentials,
    permission: Permission,
    subject?: Owned,
    granted?: Permission[],
  ): Promise<string | undefined> {
    const refusal = `This takes the permission ${permission.name}, which`;
    const allowed =
      granted ??
      (await this.grantedOf(credentials, [permission], subject?.ref));
    if (!allowed.includes(permission))
      return `${refusal} the permission policy denies you`;

    const holderNames = RESERVED.get(permission);
    if (!holderNames || this.config.access === 'policy') return undefined;

    return (await this.ownershipTest(credentials))(holdersOf(subject))
      ? undefined
      : `${refusal} only ${holderNames} have`;
  }

  /** A test of whether the caller is an admin, or among some owners. */
  async ownershipTest(
    credentials: CallerCredentials,
  ): Promise<(owners: string[]) => boolean> {
    const ownership =
      credentials.principal.type === 'user'
        ? (await this.userInfo.getUserInfo(credentials)).ownershipEntityRefs
        : [];
    const identities = [refOf(credentials), ...ownership].map(normalize);
    return owners =>
      [...this.config.admins, ...owners].some(
        holder => holder && identities.includes(normalize(holder)),
      );
  }
}
