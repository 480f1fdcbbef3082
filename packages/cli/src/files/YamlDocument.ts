import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import {
  Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  Node,
  parseAllDocuments,
  visit,
} from 'yaml';

export interface Finding {
  file: string;
  line: number;
  message: string;
}

/** Faults in the user's files, each with its place. */
export class FindingsError extends Error {
  constructor(readonly findings: Finding[]) {
    super(findings.map(describeFinding).join('\n'));
  }
}

export function describeFinding({ file, line, message }: Finding): string {
  return `${file}:${line}: ${message}`;
}

const MAX_BYTES = 5_000_000;

async function readText(file: string): Promise<string> {
  const bytes = await buffer(createReadStream(file, { end: MAX_BYTES })).catch(
    ({ code }) => {
      throw new Error(`Cannot read ${file}: ${code}`);
    },
  );
  const refuse = (message: string) =>
    new FindingsError([{ file, line: 1, message }]);
  if (bytes.length > MAX_BYTES)
    throw refuse('It is larger than the limit of 5 MB');
  const text = new TextDecoder().decode(bytes);
  if (text.includes('\0'))
    throw refuse(
      'It is not UTF-8, as Backstage expects. If it is UTF-16, save it again as UTF-8',
    );
  return text;
}

/** After the colon, the parser quotes the text, which may be a credential. */
const describeYamlError = ({ message }: Error) =>
  `It is not valid YAML: ${message.split(/(?<! ): /)[0]}`;

/** One document of a YAML file, which knows the line of each key. */
export class YamlDocument {
  readonly value: unknown;

  /** @throws FindingsError */
  static async readAll(file: string): Promise<YamlDocument[]> {
    const lineCounter = new LineCounter();
    const text = await readText(file);
    // A pretty error quotes the lines around it, which may hold a credential.
    const documents = parseAllDocuments(text, {
      lineCounter,
      merge: true,
      prettyErrors: false,
    });
    const [error] = documents.flatMap(({ errors }) => errors);
    if (error)
      throw new FindingsError([
        {
          file,
          line: lineCounter.linePos(error.pos[0]).line,
          message: describeYamlError(error),
        },
      ]);
    return documents.map(
      document => new YamlDocument(file, text, document, lineCounter),
    );
  }

  private constructor(
    readonly file: string,
    private readonly fileText: string,
    private readonly document: Document,
    private readonly lines: LineCounter,
  ) {
    try {
      this.value = document.toJS();
    } catch (error) {
      throw new FindingsError([
        this.finding([], describeYamlError(error as Error)),
      ]);
    }
  }

  /**
   * Backstage reads a configuration file as one document, in which `<<` is a key like any other.
   *
   * @throws FindingsError
   */
  asConfiguration(): unknown {
    const [only, second] = parseAllDocuments(this.fileText);
    if (second)
      throw new FindingsError([
        {
          file: this.file,
          line: this.lines.linePos(second.range[0]).line,
          message:
            'A second document starts here, and Backstage refuses that in a configuration file',
        },
      ]);
    return only.toJS();
  }

  get hasMergeKey(): boolean {
    let found = false;
    visit(this.document, {
      Pair: (_, { key }) =>
        void (found ||= isScalar(key) && key.source === '<<'),
    });
    return found;
  }

  /** At the key, or else at the nearest one above it that is written. */
  finding(path: PropertyKey[], message: string): Finding {
    let node: unknown = this.document.contents;
    let place = node;
    for (const key of path) {
      const child = this.#childOf(node, key);
      if (!child) break;
      [place, node] = child;
    }
    const offset = (isNode(place) && place.range?.[0]) || 0;
    return { file: this.file, line: this.lines.linePos(offset).line, message };
  }

  #childOf(
    written: unknown,
    key: PropertyKey,
  ): [place: unknown, value: unknown] | undefined {
    const node = isAlias(written) ? written.resolve(this.document) : written;
    if (isSeq(node)) return [node.items[Number(key)], node.items[Number(key)]];
    if (!isMap(node)) return undefined;
    const named = (name: PropertyKey) =>
      node.items.find(pair => isScalar(pair.key) && pair.key.source === name);
    const own = named(key);
    if (own) return [own.key, own.value];
    const merged = named('<<')?.value as Node | undefined;
    return (isSeq(merged) ? merged.items : [merged])
      .map(source => this.#childOf(source, key))
      .find(Boolean);
  }
}
