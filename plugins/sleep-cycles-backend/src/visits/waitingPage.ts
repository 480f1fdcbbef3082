import { VisitStatus } from 'backstage-plugin-sleep-cycles-common';
import {
  describeDuration,
  describeRoughly,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { escape } from 'lodash';
import { VisitProgress } from './VisitHandler';

export interface Page {
  title: string;
  message: string;
  /** A page that would wake something again once it sleeps has none, or a forgotten tab would keep that up for ever. */
  refreshSeconds?: number;
  /** The link to the portal. */
  action?: string;
}

export const PAGES: Record<VisitStatus['state'], Page> = {
  waking: {
    title: 'Waking up',
    message:
      'This environment sleeps while nobody needs it. It opens by itself once it is ready.',
    refreshSeconds: 2,
  },
  asleep: {
    title: 'Asleep',
    message:
      'This environment sleeps while nobody needs it. Sign in to wake it, and you will be brought back here.',
    action: 'Sign in and wake it',
  },
  failed: {
    title: 'It could not be woken',
    message:
      'The wake has failed, and waiting is unlikely to help. Tell the team that runs it.',
    action: 'See why in the portal',
  },
  suspended: {
    title: 'Suspended',
    message:
      'Someone has frozen this environment as it is, so a visit does not wake it.',
    action: 'See why in the portal',
  },
  held: {
    title: 'Kept asleep',
    message:
      'Someone has put this environment to sleep on purpose, so a visit does not wake it.',
    action: 'See why in the portal',
  },
  broken: {
    title: 'Awake, but not answering',
    message:
      'This environment is not asleep, so the error is its own. Tell the team that runs it.',
    action: 'Open it in the portal',
  },
  unknown: {
    title: 'Not available',
    message:
      'The state of this environment cannot be read just now. This page keeps trying.',
    refreshSeconds: 10,
  },
};

export function pageOf({ state, lacksDependency }: VisitProgress): Page {
  return state === 'broken' && lacksDependency
    ? {
        ...PAGES.broken,
        message:
          'This environment is not asleep, but something that it depends on is down, and a visit does not wake that.',
        action: 'See why in the portal',
      }
    : PAGES[state];
}

export const CONTENT_SECURITY_POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

const STYLE = `
:root{color-scheme:light dark;font:16px/1.5 system-ui,sans-serif}
body{display:grid;place-items:center;min-height:100vh;margin:0}
main{box-sizing:border-box;width:100%;max-width:30rem;padding:1.5rem;overflow-wrap:anywhere}
h1{margin:0 0 .75rem;font-size:1.75rem;line-height:1.2}
p{margin:.75rem 0}
.quiet{opacity:.75}
progress{width:100%}
.button{display:inline-block;margin-right:1rem;padding:.5rem 1rem;border:1px solid;border-radius:.375rem;text-decoration:none}`;

function describeProgress(progress: VisitProgress): string {
  const {
    awaitsDependency,
    slowStart,
    readyPods,
    wantedPods,
    lastWakeTook,
    idleAfter,
    hasActivity,
  } = progress;
  let step = `It is starting, with ${readyPods} of ${wantedPods} ready.`;
  if (readyPods >= wantedPods) step = 'It is ready, and about to open.';
  if (awaitsDependency) step = slowStart ?? 'Starting what it depends on.';
  const took =
    lastWakeTook === undefined || slowStart
      ? ''
      : ` The last wake took ${describeRoughly(lastWakeTook)}.`;
  const stays = hasActivity
    ? `A visit keeps it awake until nobody has used it for ${describeDuration(idleAfter)}.`
    : `A visit keeps it awake for ${describeDuration(idleAfter)}, whether or not it is in use. The next visit wakes it again.`;
  // With no value, the bar shows that something is going on.
  const value = readyPods ? ` value="${readyPods}" max="${wantedPods}"` : '';
  return `<progress aria-label="Progress"${value}></progress><p>${step}${took}</p><p class="quiet">${stays}</p>`;
}

/** One small document with no script, which loads nothing else. */
export function renderPage(
  { title, message, refreshSeconds, action }: Page,
  {
    host = '',
    portalUrl,
    progress,
  }: { host?: string; portalUrl?: string; progress?: VisitProgress },
): string {
  const link =
    action && portalUrl
      ? `<a class="button" href="${escape(portalUrl)}">${action}</a>`
      : '';
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<link rel="icon" href="data:,">
${refreshSeconds ? `<meta http-equiv="refresh" content="${refreshSeconds}">` : ''}
<title>${title}</title>
<style>${STYLE}</style>
<main>
<p class="quiet">${escape(host)}</p>
<h1>${title}</h1>
<p>${escape(message)}</p>
${progress?.state === 'waking' ? describeProgress(progress) : ''}
${refreshSeconds ? '' : `<p>${link}<a href="">Try again</a></p>`}
</main>
</html>`;
}
