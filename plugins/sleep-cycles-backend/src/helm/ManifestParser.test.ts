import { execFileSync } from 'node:child_process';
import { ManifestParser } from './ManifestParser';

const parser = () => new ManifestParser(2 ** 20);
const HEAD = 'apiVersion: example.com/v1\nkind: Thing\nmetadata: { name: a }\n';

it('reads every scalar as the Go parser in Helm and kubectl does', () => {
  const scalars = `
    0755 0644 -017 0o17 08 0 00 +1 1_000 _1 0x1F 0X1f 0b101 0xZ 1e3 1.5 .5 1. 1.2.3 1_0.5 1e
    y Y n N yes Yes YES yEs no on On off OFF true True tRUE ~ null Null nil
    12:30 1:30:00 2035-01-08 2035-01-08T12:00:00Z = '0755' "yes"
  `
    .trim()
    .split(/\s+/);
  const text = `${HEAD}spec:
  on: a key
  base: &base { a: 1 }
  merged: { <<: *base, b: !!str 0755, c: !!binary aGk= }
  tagged:
    - !important x
    - !secret
    - !list [a]
    - !map { a: b }
  scalars:
${scalars.map(scalar => `    - ${scalar}`).join('\n')}
`;
  const converted = execFileSync(
    'kubectl',
    ['label', '--local', '-f', '-', '-o', 'json', 'seen=yes'],
    { input: text, env: { PATH: process.env.PATH, KUBECONFIG: '/dev/null' } },
  );
  expect(parser().all(text)[0].spec).toEqual(JSON.parse(converted).spec);
});

it.each([
  ['a List with no items', 'kind: List', []],
  ['an empty typed List', 'kind: ConfigMapList\nitems:', []],
  [
    'a typed List',
    'kind: ConfigMapList\nitems: [{ metadata: { name: a } }]',
    ['ConfigMap a'],
  ],
  [
    'a List in a List',
    'kind: List\nitems: [{ kind: List, items: [{ kind: Secret, metadata: { name: a } }] }]',
    ['Secret a'],
  ],
  [
    'a kind that only ends in List',
    'kind: AllowList\nmetadata: { name: a }',
    ['AllowList a'],
  ],
  ['a generated name', 'kind: Pod\nmetadata: { generateName: a- }', []],
])('finds what to delete in %s', (_, text, expected) => {
  expect(
    parser()
      .deletable(`apiVersion: v1\n${text}`)
      .map(({ kind, metadata }) => `${kind} ${metadata.name}`),
  ).toEqual(expected);
});

it('refuses aliases that stand for more than its budget', () => {
  const levels = Array.from(
    { length: 30 },
    (_, level) => `l${level + 1}: &l${level + 1} [*l${level}, *l${level}]`,
  );
  expect(() => parser().all(`${HEAD}l0: &l0 a\n${levels.join('\n')}`)).toThrow(
    RangeError,
  );
});
