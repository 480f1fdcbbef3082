import type {
  V1LabelSelector,
  V1LabelSelectorRequirement,
} from '@kubernetes/client-node';
import { ParseError } from 'backstage-plugin-sleep-cycles-common';

export type Labels = Record<string, string>;

export interface Requirement {
  key: string;
  operator: 'in' | 'notin' | 'exists' | 'absent' | '<' | '>';
  values: string[];
}

const OPERATORS = {
  in: 'In',
  notin: 'NotIn',
  exists: 'Exists',
  absent: 'DoesNotExist',
  '<': 'Lt',
  '>': 'Gt',
};
const NAME = /^[a-z0-9]([\w.-]{0,61}[a-z0-9])?$/i;
const PREFIX =
  /^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$/;
const REQUIREMENT =
  /^(!?)\s*([^\s!=<>(),]+)(?:\s*(==?|!=|<|>)\s*(\S*)|\s+(in|notin)\s*\(([^()]*)\))?$/;

export function isLabelValue(text: string): boolean {
  return text === '' || NAME.test(text);
}

function isInt64(text: string): boolean {
  return /^\d+$/.test(text) && BigInt(text) < 2n ** 63n;
}

function isLabelKey(text: string): boolean {
  const [name, prefix, extra] = text.split('/').reverse();
  return (
    NAME.test(name) &&
    extra === undefined &&
    (prefix === undefined || (prefix.length <= 253 && PREFIX.test(prefix)))
  );
}

function parseRequirement(text: string): Requirement {
  const [, not, key, comparison, value, membership, list] =
    REQUIREMENT.exec(text) ?? [];
  const isOrdering = comparison === '<' || comparison === '>';
  if (
    !key ||
    (not && (comparison || membership)) ||
    (isOrdering && !isInt64(value)) ||
    // The API server reads commas in pairs, and then wants a value.
    /(^|[^,])(,,)+$/.test(list?.replace(/\s/g, '') ?? '')
  ) {
    throw new ParseError(
      text,
      'is not a label requirement, such as app=shop or tier in (web, api)',
    );
  }
  if (!isLabelKey(key)) throw new ParseError(key, 'is not a label key');
  if (!comparison && !membership)
    return { key, operator: not ? 'absent' : 'exists', values: [] };

  const values = membership
    ? list.split(',').map(item => item.trim())
    : [value];
  const invalid = values.find(item => !isLabelValue(item));
  if (invalid) throw new ParseError(invalid, 'is not a label value');
  if (isOrdering) return { key, operator: comparison, values };
  return {
    key,
    operator: comparison === '!=' || membership === 'notin' ? 'notin' : 'in',
    values,
  };
}

function holds(
  { key, operator, values }: Requirement,
  labels: Labels,
): boolean {
  if (!Object.hasOwn(labels, key))
    return operator === 'absent' || operator === 'notin';
  const value = labels[key];
  switch (operator) {
    case 'in':
      return values.includes(value);
    case 'notin':
      return !values.includes(value);
    case '<':
      return isInt64(value) && BigInt(value) < BigInt(values[0]);
    case '>':
      return isInt64(value) && BigInt(value) > BigInt(values[0]);
    default:
      return operator === 'exists';
  }
}

/** A Kubernetes label selector, matched locally. */
export class Selector {
  /** @throws ParseError, also for an empty selector, which would match everything */
  static parse(text: string): Selector {
    const source = text.trim();
    if (!source)
      throw new ParseError(
        text,
        'is an empty selector, which would match everything',
      );
    const requirements = source
      .split(/,(?![^(]*\))/)
      .map(part => parseRequirement(part.trim()));
    return new Selector(source, requirements);
  }

  /** From a manifest's `matchLabels` and `matchExpressions`. With neither, it matches everything. */
  static fromObject({
    matchLabels = {},
    matchExpressions = [],
  }: V1LabelSelector): Selector {
    const parts = [
      ...Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`),
      ...matchExpressions.map(({ key, operator, values = [] }) => {
        const isExistence =
          operator === 'Exists' || operator === 'DoesNotExist';
        return isExistence
          ? `${operator === 'Exists' ? '' : '!'}${key}`
          : `${key} ${operator.toLowerCase()} (${values.join()})`;
      }),
    ];
    return new Selector(parts.join(), parts.map(parseRequirement));
  }

  private constructor(
    readonly source: string,
    readonly requirements: Requirement[],
  ) {}

  matches(labels: Labels): boolean {
    return this.requirements.every(requirement => holds(requirement, labels));
  }

  /** As a manifest's `matchExpressions`. */
  get expressions(): V1LabelSelectorRequirement[] {
    return this.requirements.map(({ key, operator, values }) => ({
      key,
      operator: OPERATORS[operator],
      values: values.length ? values : undefined,
    }));
  }

  /**
   * A `key=value` that every match carries.
   *
   * @deprecated It is no longer used. Read `expressions`.
   */
  get anchor(): string | undefined {
    const equality = this.requirements.find(
      ({ operator, values }) => operator === 'in' && values.length === 1,
    );
    return equality && `${equality.key}=${equality.values[0]}`;
  }
}
