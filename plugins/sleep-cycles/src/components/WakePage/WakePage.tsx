import { parseEntityRef } from '@backstage/catalog-model';
import { useApi } from '@backstage/core-plugin-api';
import { Alert, Button, Container, Flex, Link, Text } from '@backstage/ui';
import { useEffect } from 'react';
import { useLocation, useSearchParams } from 'react-router-dom';
import useAsyncRetry from 'react-use/esm/useAsyncRetry';
import { messageOf } from '../../api/errors';
import { sleepCyclesApiRef } from '../../api/SleepCyclesApi';
import { useTranslate } from '../../hooks/useTranslate';
import { EntityLink } from '../EntityLink';
import { Panel } from '../Panel';
import shared from '../shared.module.css';

// By then every backend replica knows of the wake, and none asks the visitor to sign in again.
const RETURN_AFTER_MS = 2000;
const RETRY_AFTER_MS = 10_000;

/** Where the waiting page sends a visitor who has to sign in. It wakes what serves a URL, and sends them back there. */
export function WakePage() {
  const t = useTranslate();
  const api = useApi(sleepCyclesApiRef);
  const [params] = useSearchParams();
  // The visitor's path and query come in the fragment, so that no server logs them.
  const [, path = '', query = ''] =
    /^#(\/[^?]*)(.*)/.exec(useLocation().hash) ?? [];
  const [cluster, url] = [params.get('cluster'), params.get('url')];
  const {
    value: visit,
    error,
    loading,
    retry,
  } = useAsyncRetry(async () => {
    if (!cluster || !url) throw new Error(t('visit.incomplete'));
    return api.visit!(cluster, url + path);
  }, [api, cluster, url, path]);

  // Only the backend's answer is followed, so a link cannot send anyone to a foreign site.
  const target = visit && visit.url + query;
  const isWaking = visit?.state === 'waking';
  useEffect(() => {
    if (!isWaking) return undefined;
    const timer = setTimeout(
      () => window.location.replace(target!),
      RETURN_AFTER_MS,
    );
    return () => clearTimeout(timer);
  }, [isWaking, target]);

  const isUnknown = !loading && visit?.state === 'unknown';
  useEffect(() => {
    if (!isUnknown) return undefined;
    const timer = setTimeout(retry, RETRY_AFTER_MS);
    return () => clearTimeout(timer);
  }, [isUnknown, retry]);

  const again = (
    <Button variant="secondary" onPress={retry}>
      {t('page.retry')}
    </Button>
  );
  return (
    <Container>
      <div className={shared.stack} data-sleep-cycles>
        <Panel label={t('visit.title')} hasHeading>
          {(loading || isWaking) && (
            <Text role="status">{t('visit.waking')}</Text>
          )}
          {!loading && error && (
            <Alert
              role="alert"
              status="danger"
              icon
              title={t('visit.failed')}
              description={messageOf(error)}
              customActions={again}
            />
          )}
          {!loading && visit && !isWaking && (
            <>
              <Alert
                role="status"
                status={visit.state === 'broken' ? 'info' : 'warning'}
                icon
                title={visit.message}
                customActions={again}
              />
              <Flex gap="4" style={{ flexWrap: 'wrap' }}>
                <Link href={target}>
                  {t('visit.open', { host: new URL(visit.url).host })}
                </Link>
                {visit.entityRefs.map(entityRef => (
                  <EntityLink
                    key={entityRef}
                    entityRef={entityRef}
                    label={t('visit.why', {
                      name: parseEntityRef(entityRef).name,
                      namespace: visit.namespace,
                    })}
                  />
                ))}
                {visit.entityRefs.length === 0 && (
                  <Link href="..">
                    {t('visit.findNamespace', { namespace: visit.namespace })}
                  </Link>
                )}
              </Flex>
            </>
          )}
        </Panel>
      </div>
    </Container>
  );
}
