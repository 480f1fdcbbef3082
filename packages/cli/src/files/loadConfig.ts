import { dirname, resolve } from 'node:path';
import { ConfigReader } from '@backstage/config';
import {
  ConfigError,
  readConfig,
  SleepCyclesConfig,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { get, has, isPlainObject, size } from 'lodash';
import { FindingsError, YamlDocument } from './YamlDocument';

type Path = Array<string | number>;

const ROOT = 'sleepCycles';
const VARIABLE = /(\$)?\$\{([^{}]*)\}/g;
// A team's CI has no credentials, and no command uses them. This passes for a token, a path or a URL.
const STAND_IN = 'https://unset.invalid';
const MAX_DEPTH = 32;

/** The address of a webhook or of an activity source often holds a secret too. */
function isCredential(path: Path): boolean {
  const section = String(path[1] === 'clusters' ? path[3] : path[1]);
  if (['notices', 'activity'].includes(section)) return path.includes('url');
  return path[1] === 'clusters' && ['auth', 'google'].includes(section);
}

/** Settings as the backend gets them. What this machine cannot supply is left out, with a note. */
class Resolver {
  readonly notes: string[] = [];
  isInstanceFromVariable = false;

  async resolve(value: unknown, file: string, path: Path): Promise<unknown> {
    if (path.length > MAX_DEPTH)
      throw new Error(`${file}: ${ROOT} nests deeper than ${MAX_DEPTH} levels`);
    if (path[1] === 'instance')
      this.isInstanceFromVariable ||= /\$(\{|env|file)/.test(
        JSON.stringify(value),
      );
    const standIn = isCredential(path) ? STAND_IN : undefined;
    if (typeof value === 'string')
      return this.#substitute(value, file, standIn);
    if (Array.isArray(value)) {
      const items = await Promise.all(
        value.map((item, index) => this.resolve(item, file, [...path, index])),
      );
      return items.filter(item => item !== undefined);
    }
    if (!isPlainObject(value)) return value;

    const { $env, $file, $include } = value as Record<string, unknown>;
    if (($env || $file || $include) && size(value as object) > 1)
      throw new ConfigError([
        {
          path: path.slice(1).filter(part => part !== ''),
          message:
            'Backstage allows no other key beside $env, $file or $include',
        },
      ]);
    if ($env) return this.#substitute(`\${${$env}}`, file, standIn);
    if ($file)
      return (
        standIn ??
        void this.notes.push(
          `${file}: ${$file} is not read, so its key counts as missing`,
        )
      );
    if ($include) return this.#include(String($include), file, path);
    const entries = await Promise.all(
      Object.entries(value as object).map(async ([key, inner]) => [
        key,
        await this.resolve(inner, file, [
          ...path.filter(part => part !== ''),
          key,
        ]),
      ]),
    );
    return Object.fromEntries(
      entries.filter(([, inner]) => inner !== undefined),
    );
  }

  #substitute(
    text: string,
    file: string,
    standIn?: string,
  ): string | undefined {
    let unset: string | undefined;
    const result = text.replace(VARIABLE, (whole, escape, inner: string) => {
      if (escape) return whole.slice(1);
      const [name, fallback] = inner.split(/:-(.*)/s).map(part => part.trim());
      const set = process.env[name]?.trim();
      const value = fallback === undefined ? set : set || fallback || undefined;
      if (value === undefined) unset ??= name;
      return value ?? '';
    });
    if (unset === undefined) return result;
    if (!standIn)
      this.notes.push(
        `${file}: ${unset} is not set here, so its key counts as missing`,
      );
    return standIn;
  }

  async #include(target: string, file: string, path: Path): Promise<unknown> {
    const [name, fragment] = this.#substitute(target, file)?.split('#') ?? [];
    if (!name)
      throw new Error(`${file}: set the variables of $include: ${target}`);
    const [included] = await YamlDocument.readAll(resolve(dirname(file), name));
    const value = included?.asConfiguration();
    return this.resolve(
      fragment ? get(value, fragment) : value,
      included?.file,
      [...path, ''],
    );
  }
}

export function isConfig({ value }: YamlDocument): boolean {
  return has(value, ROOT);
}

/**
 * Merges `sleepCycles` from app-config documents, the last winning.
 *
 * @param clusterNames - Used when the documents list no cluster.
 * @throws FindingsError
 */
export async function loadConfig(
  documents: YamlDocument[],
  clusterNames: string[],
  warn: (note: string) => void,
): Promise<SleepCyclesConfig & Pick<Resolver, 'isInstanceFromVariable'>> {
  const resolver = new Resolver();
  const defaults = {
    ...(documents.length === 0 && { timezone: 'UTC' }),
    clusters: clusterNames.map(name => ({ name })),
  };
  try {
    const layers = await Promise.all(
      documents.map(async document =>
        resolver.resolve(get(document.asConfiguration(), ROOT), document.file, [
          ROOT,
        ]),
      ),
    );
    new Set(resolver.notes).forEach(warn);
    const config = readConfig(
      ConfigReader.fromConfigs(
        [defaults, ...layers].map(layer => ({
          context: ROOT,
          data: { [ROOT]: (layer ?? {}) as {} },
        })),
      ),
    );
    return {
      ...config,
      isInstanceFromVariable: resolver.isInstanceFromVariable,
    };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    throw new FindingsError(
      error.faults.map(({ path, text }) =>
        (
          documents.findLast(({ value }) => has(value, path)) ??
          documents.at(-1)!
        ).finding(path, text),
      ),
    );
  }
}
