import assert from 'node:assert/strict';
import { blocksUnder } from './manual';
import { Portal } from './Portal';

function addLegacyPages(portal: Portal): void {
  const [tabImports, availability, maintenance, pageImport, route] =
    blocksUnder('docs/install.md', 'The old frontend system');
  // Prettier ends a lone element with a semicolon.
  const children = (...elements: string[]) =>
    elements.map(element => element.replace(/;\s*$/, '')).join('\n');
  portal.edit(
    'packages/app/src/components/catalog/EntityPage.tsx',
    source =>
      tabImports +
      source.replaceAll(
        '</EntityLayout>',
        `${children(availability, maintenance)}</EntityLayout>`,
      ),
  );
  portal.edit(
    'packages/app/src/App.tsx',
    source =>
      pageImport +
      source.replace('</FlatRoutes>', `${children(route)}</FlatRoutes>`),
  );
}

/** Takes the README's steps, with the AWS module too. Returns its two pieces of YAML, which the reader puts into files of their own. */
export async function followManual(
  portal: Portal,
  { git, legacy }: { git?: boolean; legacy?: boolean },
) {
  const [add, credential, config, annotations] = blocksUnder(
    'README.md',
    'Install in your Backstage',
  );
  if (git) portal.env.REPOSITORY = `git+file://127.0.0.1${process.cwd()}`;
  const command = git
    ? blocksUnder('docs/install.md', 'From a git URL')[0]
    : add;
  const addTo = () => portal.sh(`${command.trim()} --aws`, process.cwd());
  await portal.sh('mv yarn.lock ..');
  await assert.rejects(addTo, /needs Yarn 4/);
  await portal.sh(
    `mv ../yarn.lock . && git init -q && echo '*.tgz' >> .gitignore`,
  );
  // As in an upgrade. The backend would not start with the module added twice.
  portal.edit('packages/backend/src/index.ts', source =>
    source.replace(
      'backend.start(',
      `process.env.ROUTES = '/api/*';\nbackend.add(import('backstage-plugin-sleep-cycles-backend-module-aws'));\n/* Last */\n$&`,
    ),
  );
  assert.equal((await addTo()).includes('Git ignores vendor/'), !git);
  if (legacy) addLegacyPages(portal);

  await portal.sh(`${credential}printf %s "$DEV_WRITE_TOKEN" > ../token`);
  portal.env.DEV_WRITE_TOKEN = await portal.sh('cat ../token');
  return { config, annotations };
}
