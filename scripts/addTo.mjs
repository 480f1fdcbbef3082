// Adds the packages to a Backstage, or upgrades them there.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

const USAGE = `Usage: npm run add-to -- FOLDER [--aws] [--git URL [--commit SHA]]
  FOLDER        the root of your Backstage
  --aws         also add the module for AWS
  --git URL     have Yarn build the packages from this repository's git+ URL, in place of tarballs in FOLDER/vendor
  --commit SHA  the commit to build; default: the one that is checked out here`;

const PLUGIN = 'backstage-plugin-sleep-cycles';
const CLI = 'sleep-cycles-cli';
const BACKEND_INDEX = 'packages/backend/src/index.ts';
const MANIFESTS = [
  'package.json',
  'packages/app/package.json',
  'packages/backend/package.json',
];

const read = (...command) =>
  execFileSync(command[0], command.slice(1), { encoding: 'utf8' }).trim();

function readJson(file) {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (error) {
    throw new Error(`${file} cannot be read as JSON: ${error.message}`);
  }
}

function addEntries(file, section, entries) {
  const manifest = readJson(file);
  manifest[section] = { ...manifest[section], ...Object.fromEntries(entries) };
  writeFileSync(file, `${JSON.stringify(manifest, null, 2)}\n`);
}

function register(file, names) {
  const source = readFileSync(file, 'utf8');
  // Further on in a line, `/*` and `//` are mostly in a path or a URL.
  const code = source.replace(/^\s*(\/\*[^]*?\*\/|\/\/.*)/gm, '');
  const lines = names
    .filter(name => !new RegExp(`['"]${name}['"]`).test(code))
    .map(name => `backend.add(import('${name}'));\n`)
    .join('');
  const start = source.search(/^(await |void )?backend\.start\(/m);
  if (start >= 0)
    writeFileSync(file, source.slice(0, start) + lines + source.slice(start));
  else if (lines)
    console.log(`\nAdd this to ${file}, before the backend starts:\n${lines}`);
}

/** Its native modules must be built for the caller's Node, and not for this repository's. */
function inPortal(cwd) {
  const { PATH, SLEEP_CYCLES_CALLER_PATH = PATH } = process.env;
  const env = {
    ...process.env,
    PATH: SLEEP_CYCLES_CALLER_PATH + delimiter + PATH,
  };
  return { cwd, env, encoding: 'utf8' };
}

function requireYarn4(portal) {
  const version =
    existsSync(join(portal, 'yarn.lock')) &&
    spawnSync('yarn', ['--version'], inPortal(portal)).stdout?.trim();
  // Yarn 4 would take a project over that has Yarn 1's lockfile.
  const isYarn1 = () =>
    readFileSync(join(portal, 'yarn.lock'), 'utf8').includes(
      '# yarn lockfile v1',
    );
  if (!(parseInt(version, 10) >= 4) || isYarn1())
    throw new Error(
      `${portal} needs Yarn 4 and its yarn.lock. Check "yarn --version" there. Nothing was changed.`,
    );
}

function addTo(portal, { aws, git, commit }) {
  const missing = [...MANIFESTS, BACKEND_INDEX].find(
    file => !existsSync(join(portal, file)),
  );
  if (missing)
    throw new Error(
      `${portal} has no ${missing}, so it is not the root of a Backstage. Nothing was changed.`,
    );
  if (portal === process.cwd())
    throw new Error(
      'That is this repository. Name the folder of your own Backstage.',
    );
  if (git !== undefined && !git.startsWith('git+'))
    throw new Error('The URL must start with git+, as in git+ssh://');
  // A manifest that cannot be read stops this before another is changed.
  MANIFESTS.forEach(file => readJson(join(portal, file)));
  requireYarn4(portal);

  const names = read('yarn', 'workspaces', 'list', '--no-private', '--json')
    .split('\n')
    .map(line => JSON.parse(line).name);
  if (!git)
    execFileSync(
      'node',
      ['scripts/run.mjs', 'package', join(portal, 'vendor')],
      { stdio: 'inherit' },
    );
  const sha = git && (commit ?? read('git', 'rev-parse', 'HEAD'));
  // The packages are on no registry, and they also name each other by version.
  addEntries(
    join(portal, 'package.json'),
    'resolutions',
    names.map(name => [
      name,
      git
        ? `${git}#commit=${sha}&workspace=${name}`
        : `file:./vendor/${name}.tgz`,
    ]),
  );

  const backends = [
    `${PLUGIN}-backend`,
    ...(aws ? [`${PLUGIN}-backend-module-aws`] : []),
  ];
  const range = `^${readJson('packages/cli/package.json').version}`;
  for (const [folder, section, added] of [
    ['.', 'devDependencies', [CLI]],
    ['packages/app', 'dependencies', [PLUGIN]],
    ['packages/backend', 'dependencies', backends],
  ])
    addEntries(
      join(portal, folder, 'package.json'),
      section,
      added.map(name => [name, range]),
    );
  const install = spawnSync('yarn', ['install', '--no-immutable'], {
    ...inPortal(portal),
    stdio: 'inherit',
  });
  if (install.status !== 0)
    throw new Error(
      `"yarn install" failed in ${portal}. The packages are already in its ${MANIFESTS.join(', ')}. Fix the cause above and run this again, or undo those edits.`,
    );
  register(join(portal, BACKEND_INDEX), backends);
  const tarball = `vendor/${PLUGIN}.tgz`;
  const isIgnored =
    spawnSync('git', ['check-ignore', tarball], inPortal(portal)).status === 0;
  if (!git && isIgnored)
    console.log(
      `\nGit ignores ${tarball}, so another checkout could not install. Commit the tarballs with "git add --force vendor/*.tgz".`,
    );
  console.log(
    `\nSleep Cycles is in ${portal}. Next, give it a credential and configure it, as the README says.`,
  );
}

try {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      aws: { type: 'boolean' },
      git: { type: 'string' },
      commit: { type: 'string' },
    },
  });
  if (positionals.length !== 1) throw new Error(USAGE);
  addTo(resolve(process.env.INIT_CWD ?? '.', positionals[0]), values);
} catch (error) {
  console.error(
    error.code?.startsWith('ERR_PARSE_ARGS') ? USAGE : error.message,
  );
  process.exitCode = 1;
}
