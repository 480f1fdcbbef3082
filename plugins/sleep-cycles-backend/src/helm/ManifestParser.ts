import { DEFAULT_SCHEMA, loadAll, Type } from 'js-yaml';

export interface Manifest {
  apiVersion: string;
  kind: string;
  spec?: { ttlSecondsAfterFinished?: number };
  metadata: {
    /** Empty where it has only a `generateName`. */
    name: string;
    generateName?: string;
    namespace?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
  };
}

type Document = Partial<Manifest> & { items?: Array<Document | null> | null };

const VALUE_COST = 20;
const TRUE = /^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const INTEGER = /^[-+]?(0x[\da-f]+|0o?[0-7]+|0b[01]+|0|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;

const digitsOf = (text: string) =>
  /^[-+\d]/.test(text) ? text.replaceAll('_', '') : text;

function toInteger(text: string): number {
  const unsigned = digitsOf(text).replace(/^[-+]/, '');
  const size = Number(unsigned.replace(/^0(?=\d)/, '0o'));
  return text.startsWith('-') ? -size : size;
}

function scalar(
  tag: string,
  matches: (text: string) => boolean,
  construct: (text: string) => unknown,
): Type {
  return new Type(`tag:yaml.org,2002:${tag}`, {
    kind: 'scalar',
    resolve: text => text !== null && matches(text),
    construct,
  });
}

/** The YAML 1.1 of Helm's parser: `0755` is octal and `yes` is true, but `12:30` and dates stay text. */
const HELM_SCHEMA = DEFAULT_SCHEMA.extend({
  implicit: [
    scalar(
      'bool',
      text => TRUE.test(text) || FALSE.test(text),
      text => TRUE.test(text),
    ),
    scalar('int', text => INTEGER.test(digitsOf(text)), toInteger),
    scalar(
      'float',
      text => FLOAT.test(digitsOf(text)),
      text => Number(digitsOf(text)),
    ),
    scalar('timestamp', text => /^\d{4}-/.test(text), String),
  ],
  explicit: [
    scalar(
      'binary',
      () => true,
      text => Buffer.from(text, 'base64').toString(),
    ),
    // Helm ignores a tag that it does not know, such as an unquoted `!important`.
    ...(['scalar', 'sequence', 'mapping'] as const).map(
      kind =>
        new Type('!', { kind, multi: true, construct: data => data ?? '' }),
    ),
  ],
});

/** Any policy spares an object, not only `keep`. */
function hasResourcePolicy({ metadata }: Document): boolean {
  return metadata?.annotations?.['helm.sh/resource-policy'] !== undefined;
}

function objectsIn(
  document: Document | null,
  isWanted: (document: Document) => boolean,
): Manifest[] {
  if (!document || !isWanted(document)) return [];
  const { apiVersion, kind, metadata, items } = document;
  if (typeof apiVersion !== 'string' || typeof kind !== 'string')
    throw new TypeError();
  // A custom kind's name may end in List too, but such an object has a name.
  if (kind === 'List' || (kind.endsWith('List') && (items || !metadata?.name)))
    return (items ?? []).flatMap(item =>
      objectsIn(
        item && { apiVersion, kind: kind.replace(/List$/, ''), ...item },
        isWanted,
      ),
    );
  if (typeof (metadata?.name || metadata?.generateName) !== 'string')
    throw new TypeError();
  return [
    {
      ...document,
      apiVersion,
      kind,
      metadata: { ...metadata, name: metadata?.name ?? '' },
    },
  ];
}

/** Reads the YAML of one release, and throws once all of it together is over the budget. */
export class ManifestParser {
  constructor(private budget: number) {}

  /** What a hook creates. */
  all(text = ''): Manifest[] {
    return this.#load(text).flatMap(document =>
      objectsIn(document, () => true),
    );
  }

  /** What an uninstall deletes. A List's policy holds for its items, and Helm never learns a generated name. */
  deletable(text = ''): Manifest[] {
    return this.#load(text)
      .flatMap(document => objectsIn(document, one => !hasResourcePolicy(one)))
      .filter(({ metadata }) => metadata.name);
  }

  #load(text: string): Array<Document | null> {
    this.#spend(text.length);
    const documents = loadAll(text, null, { json: true, schema: HELM_SCHEMA });
    // YAML aliases can stand for far more than was stored.
    JSON.stringify(documents, (_, value) => {
      this.#spend(VALUE_COST + (typeof value === 'string' ? value.length : 0));
      return value;
    });
    return documents as Array<Document | null>;
  }

  #spend(size: number): void {
    this.budget -= size;
    if (this.budget < 0) throw new RangeError();
  }
}
