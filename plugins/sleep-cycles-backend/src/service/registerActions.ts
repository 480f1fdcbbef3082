import {
  AuditorService,
  AuthService,
  BackstageCredentials,
} from '@backstage/backend-plugin-api';
import { ActionsRegistryService } from '@backstage/backend-plugin-api/alpha';
import { AuthenticationError } from '@backstage/errors';
import { LIMITS } from 'backstage-plugin-sleep-cycles-common';
import { omit } from 'lodash';
import { clusterOf, parseRef, statusOf, StatusSources } from './actionSubject';
import { audited } from './audited';
import { CallerCredentials, refOf } from './Authorizer';
import { OverrideService } from './OverrideService';

export interface ActionOptions extends StatusSources {
  actionsRegistry: ActionsRegistryService;
  auditor: AuditorService;
  auth: AuthService;
  overrides: OverrideService;
}

const ENTITY_REF =
  'The entity, such as component:default/checkout. With none, all of the namespace';
const NAMESPACE =
  'A Kubernetes namespace, such as that of one preview. With none, every namespace';

const CONTROLS = [
  {
    name: 'wake',
    state: 'awake',
    title: 'Wake an entity or a namespace',
    description:
      'Wakes the Kubernetes workloads of an entity or a namespace, and what they depend on, for a while.',
  },
  {
    name: 'sleep',
    state: 'asleep',
    title: 'Put an entity or a namespace to sleep',
    description:
      'Scales the Kubernetes workloads of an entity or a namespace down for a while, for everyone who uses it.',
  },
] as const;

/** Offers agents and templates what the tab offers people, through the same service and so under the same permissions. */
export function registerActions(options: ActionOptions): void {
  const { actionsRegistry, auditor, auth, engines, overrides } = options;

  function callerOf(credentials: BackstageCredentials): CallerCredentials {
    if (
      auth.isPrincipal(credentials, 'user') ||
      auth.isPrincipal(credentials, 'service')
    )
      return credentials;
    throw new AuthenticationError('Sign in first');
  }

  actionsRegistry.register({
    name: 'status',
    title: "Get an entity's availability",
    description:
      'Says whether the Kubernetes workloads of an entity are awake on each cluster, until when and why.',
    attributes: { readOnly: true, idempotent: true, destructive: false },
    schema: {
      input: z =>
        z.object({
          entityRef: z.string().optional().describe(ENTITY_REF),
          cluster: z.string().max(200).optional(),
          namespace: z.string().max(63).optional().describe(NAMESPACE),
        }),
      output: z =>
        z.object({
          clusters: z.array(
            z.object({
              name: z.string(),
              state: z.string(),
              reason: z.string(),
              environments: z.array(
                z.object({
                  namespace: z.string(),
                  state: z.string(),
                  reason: z.string(),
                  urls: z.array(z.string()),
                }),
              ),
            }),
          ),
          problems: z.array(z.string()),
        }),
    },
    async action({ input, credentials }) {
      return { output: await statusOf(input, callerOf(credentials), options) };
    },
  });

  for (const { state, ...about } of CONTROLS) {
    actionsRegistry.register({
      ...about,
      attributes: {
        readOnly: false,
        idempotent: false,
        destructive: state === 'asleep',
      },
      schema: {
        // With a misspelt entityRef left out, it would be for the whole cluster.
        input: z =>
          z.strictObject({
            entityRef: z.string().optional().describe(ENTITY_REF),
            namespace: z.string().min(1).max(63).optional().describe(NAMESPACE),
            from: z
              .string()
              .max(100)
              .optional()
              .describe(
                'Books it for later, as an RFC 3339 time with an offset',
              ),
            for: z
              .string()
              .max(100)
              .optional()
              .describe('How long, such as 2h. Give this or until'),
            until: z
              .string()
              .max(100)
              .optional()
              .describe('When it ends, as an RFC 3339 time with an offset'),
            cluster: z
              .string()
              .max(200)
              .optional()
              .describe(
                'With none, every cluster of the entity. Alone, the whole cluster',
              ),
            key: z
              .string()
              .max(LIMITS.keyLength)
              .optional()
              .describe(
                'Names this hold. It replaces only your earlier one with the same key',
              ),
            reason: z.string().max(LIMITS.reasonLength).optional(),
          }),
        output: z => z.object({ id: z.string(), until: z.string() }),
      },
      async action({ input: { entityRef, ...request }, credentials }) {
        const caller = callerOf(credentials);
        const meta = {
          ...omit(request, 'namespace'),
          ...(request.namespace && { kubernetesNamespace: request.namespace }),
          entityRef,
          state,
          actionType: 'create',
          actor: refOf(caller),
        };
        const event = await auditor.createEvent({
          eventId: 'override',
          severityLevel: 'medium',
          meta,
        });
        const { id, until } = await audited(event, () =>
          entityRef === undefined
            ? overrides.addToCluster(
                clusterOf(request, engines),
                { ...request, state },
                caller,
              )
            : overrides.addToEntity(
                parseRef(entityRef),
                { ...request, state },
                caller,
              ),
        );
        return { output: { id, until } };
      },
    });
  }
}
