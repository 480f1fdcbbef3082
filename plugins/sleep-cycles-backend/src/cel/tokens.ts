import { ParseError } from 'backstage-plugin-sleep-cycles-common';

const ESCAPE = String.raw`\\(?:[abfnrtv"'\\?\x60]|[xX][\da-fA-F]{2}|[0-3][0-7]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})`;
const STRINGS = ['"', "'"].flatMap(mark => [
  String.raw`[rR]${mark}{3}[^]*?${mark}{3}`,
  String.raw`[rR]${mark}[^${mark}\r\n]*${mark}`,
  String.raw`${mark}{3}(?:${ESCAPE}|[^\\])*?${mark}{3}`,
  String.raw`${mark}(?:${ESCAPE}|[^\\${mark}\r\n])*${mark}`,
]);
const TOKEN = new RegExp(
  [
    String.raw`[ \t\r\n\f]+|//[^\n]*`,
    `[bB]?(?:${STRINGS.join('|')})`,
    String.raw`0x[\da-fA-F]+[uU]?|(?:\d*\.\d+|\d+)(?:[eE][+-]?\d+|[uU])?`,
    String.raw`[a-zA-Z_]\w*`,
    String.raw`[=!<>]=|&&|\|\||[-+*/%!<>?:.,()[\]{}]`,
  ].join('|'),
  'gy',
);
/** Well inside cel-go's limit of 250 rules deep. */
const MAX_DEPTH = 100;

/** A call that stands for brackets, which `parseCondition` takes out again. */
export const GROUP = '__group__';

/** The library's parser would cancel the two operators of `!(!x)` or `-(-x)`, whatever `x` is. */
function isDoubled(tokens: string[], index: number): boolean {
  if (tokens[index] !== '!' && tokens[index] !== '-') return false;
  const rest = tokens.slice(index + 1);
  return (
    rest.find(token => token.trim()) === '(' &&
    rest.find(token => token.trim() && token !== '(') === tokens[index]
  );
}

const isBlank = (token: string) => !token.trim() || token.startsWith('//');

/** The library's parser takes no space between the brackets of `size( )`, but takes it after them. */
function closeEmptyBrackets(tokens: string[]): string[] {
  const moved = tokens.slice();
  let last = 0;
  tokens.forEach((token, index) => {
    if (isBlank(token)) return;
    if (token === ')' && tokens[last] === '(')
      [moved[last + 1], moved[index]] = [token, tokens[last + 1]];
    last = index;
  });
  return moved;
}

function normalizeToken(token: string): string {
  // The library's parser takes comments only in some places.
  if (token.startsWith('//')) return ' '.repeat(token.length);
  if (token === '__result__' || token === GROUP)
    throw new ParseError(token, 'is reserved');
  if (/^b["']/i.test(token) && /\\u/i.test(token.replaceAll('\\\\', '')))
    throw new ParseError(token, 'is bytes, which take no \\u escape');
  return token.replace(/\r\n?/g, '\n');
}

const tokensOf = (text: string) =>
  [...text.matchAll(TOKEN)].map(([token]) => token);

/** The names in an expression, other than those of fields and methods. */
export function variablesIn(text: string): string[] {
  return tokensOf(text)
    .filter(token => !isBlank(token))
    .filter(
      (token, index, all) => /^\w+$/.test(token) && all[index - 1] !== '.',
    );
}

/** Applies cel-go's lexical rules, and gives text that the library's parser reads in the same way. */
export function normalizeTokens(text: string): string {
  const tokens = tokensOf(text);
  const rest = text.slice(tokens.join('').length);
  if (rest) throw new ParseError(rest, 'does not begin with a token of CEL');

  let depth = 0;
  for (const token of tokens) {
    if (/^[([{]$/.test(token)) depth++;
    if (/^[)\]}]$/.test(token)) depth--;
    if (depth > MAX_DEPTH)
      throw new Error(`it nests deeper than the limit of ${MAX_DEPTH}`);
  }
  return closeEmptyBrackets(tokens.map(normalizeToken))
    .map((token, index, all) => (isDoubled(all, index) ? token + GROUP : token))
    .join('');
}
