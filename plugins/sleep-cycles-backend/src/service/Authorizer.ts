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
import { compact } from 'lodash';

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
    const [refusal] = await this.#refusals(credentials, [permission], subject);
    return refusal === undefined;
  }

  /** @param required - As for `require`. Asking for it here saves a call to the permission backend. */
  async describeViewer(
    credentials: CallerCredentials,
    permissions: ControlPermissions,
    subject?: Owned,
    required?: Permission,
  ): Promise<Viewer> {
    const [toWake, toControl, toRequired] = await this.#refusals(
      credentials,
      compact([...permissions, required]),
      subject,
    );
    if (toRequired) throw new NotAllowedError(toRequired);
    const [mayWake, mayControl] = [!toWake, !toControl];
    const viewer = { ref: refOf(credentials), mayWake, mayControl };
    const owners = holdersOf(subject);
    return mayControl || (await this.ownershipTest(credentials))(owners)
      ? viewer
      : { ...viewer, owners };
  }

  async require(
    credentials: CallerCredentials,
    permission: Permission,
    subject?: Owned,
  ): Promise<void> {
    const [refusal] = await this.#refusals(credentials, [permission], subject);
    if (refusal) throw new NotAllowedError(refusal);
  }

  /** For each permission, why the caller lacks it, if they do. */
  async #refusals(
    credentials: CallerCredentials,
    permissions: Permission[],
    subject?: Owned,
  ): Promise<Array<string | undefined>> {
    const answers = await this.permissions.authorize(
      permissions.map(
        permission =>
          ({
            permission,
            resourceRef: subject?.ref,
          }) as AuthorizePermissionRequest,
      ),
      { credentials },
    );
    return Promise.all(
      permissions.map(async (permission, index) => {
        const refusal = `This takes the permission ${permission.name}, which`;
        if (answers[index].result !== AuthorizeResult.ALLOW)
          return `${refusal} the permission policy denies you`;

        const holderNames = RESERVED.get(permission);
        if (!holderNames || this.config.access === 'policy') return undefined;

        return (await this.ownershipTest(credentials))(holdersOf(subject))
          ? undefined
          : `${refusal} only ${holderNames} have`;
      }),
    );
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
