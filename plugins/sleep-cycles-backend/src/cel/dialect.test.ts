import { evaluateConditions } from './evaluateConditions';

const lines = text => text.trim().split(/\n\s*/);

async function outcomeOf(expression) {
  const { results, fault } = await evaluateConditions(
    [expression],
    [],
    { values: {}, now: 0 },
    60_000,
  );
  return fault?.reason ?? results[0].isMet;
}

// Each outcome is that of the cel-go in kube-apiserver 1.34, given the case as a validation rule.
describe('as in cel-go', () => {
  it.each(
    lines(String.raw`
    timestamp(86400) == timestamp("1970-01-02T00:00:00Z")
    timestamp(-1) < timestamp(0)
    int("+1") == 1
    int("010") == 10
    int("-007") == -7
    int("-9223372036854775808") < 0
    uint("18446744073709551615") > 0u
    uint(1.9) == 1u
    int(-1.9) == -1
    double("1.") == 1.0
    double(".5") == 0.5
    double("1e-999") == 0.0
    double("inf") > 1.0
    double("-INFINITY") < 1.0
    double("nan") != double("nan")
    bool("T")
    !bool("F")
    string(1000000.0) == "1e+06"
    string(100000.0) == "100000"
    string(123456789.0) == "1.23456789e+08"
    string(0.0001) == "0.0001"
    string(0.00001) == "1e-05"
    string(1e21) == "1e+21"
    string(1e100) == "1e+100"
    string(-0.0) == "-0"
    string(0.0) == "0"
    string(1.0/0.0) == "+Inf"
    string(0.0/0.0) == "NaN"
    string(b"\xef\xbb\xbfa").size() == 2
    int(duration("1s")) == 1000000000
    duration("-0") == duration("0s")
    duration("1.s") == duration("1s")
    duration("1μs") == duration("1µs")
    duration("1.5s").getMilliseconds() == 1500
    duration("-90m").getHours() == -1
    duration("90s").getSeconds() == 90
    string(duration("1.5s")) == "1.5s"
    string(duration("-1ns")) == "-0.000000001s"
    string(duration("1h")) == "3600s"
    string(duration("0")) == "0s"
    string(duration("100000h1ns")) == "360000000s"
    string(timestamp("2030-01-01T00:00:00.500Z")) == "2030-01-01T00:00:00.5Z"
    string(timestamp("2030-01-01T00:00:00+02:00")) == "2030-01-01T00:00:00+02:00"
    timestamp("2030-02-01T00:00:00.1234567891Z") > timestamp(0)
    timestamp("0001-01-01T00:00:00Z") < timestamp(0)
    timestamp("0050-01-01T00:00:00Z").getFullYear() == 50
    timestamp("2030-01-01T00:00:59.9999Z").getMinutes() == 0
    timestamp("2030-01-01T00:00:59.9999Z").getMilliseconds() == 999
    timestamp(0).getHours("") == 0
    timestamp(0).getHours("Europe/Rome") == 1
    timestamp(0).getHours("Asia/Kolkata") == 5
    timestamp(0).getHours("US/Eastern") == 19
    timestamp(0).getHours("1:00") == 1
    timestamp(0).getMinutes("-00:20") == 40
    duration("1s") + timestamp(0) == timestamp(1)
    timestamp(0) != null
    null == null
    dyn(1) != null
    dyn(1) < 2.0
    dyn(1) == 1.0
    dyn(1u) == 1
    dyn(9007199254740993) == 9007199254740992.0
    "k" in {"k": null}
    !(dyn(null) in {"k": 1})
    !(dyn([1]) in {"k": 1})
    dyn(1.0) in {1: 1}
    [1][dyn(0u)] == 1
    [1][dyn(0.0)] == 1
    (true ? [] : [1]) == []
    (dyn([1]) + ["a"]).size() == 2
    type(1) == int && type(int) == type && type([]) == list && type({}) == map && type(null) == null_type
    type(1) != string
    type(timestamp(0)) == google.protobuf.Timestamp && type(duration("1s")) == google.protobuf.Duration
    [1].all(type, type == 1) && [1].all(list, list == 1)
    {1: 1}[dyn(1u)] == 1
    18446744073709551615u / 1u > 0u
    -7 % 2 == -1
    -9223372036854775808 < 0
    0x10 == 16 && -0x10 == -16 && 0x10u == 16u
    010 == 10
    .5 == 0.5 && 1E3 == 1000.0
    --1 == 1
    ---1 == -1
    - -1 == 1
    !!true
    !!1 == 1
    --"a" == "a"
    --1u == 1u
    --(-9223372036854775808) < 0
    1 - -1 == 2
    1-1 == 0
    1 < 2 == true
    false ? false : true ? true : false
    [1,].size() == 1
    [1].size( ) == 1 && "( )".size(  ) == 3
    [,].size() == 0
    {,}.size() == 0
    {"a":1,}.size() == 1
    1in[1]
    1 in[1]
    1 in(dyn([1]))
    "a"in["a"]
    [1].all(nullable, nullable == 1)
    [1].all(index, index in [1])
    [1].all(format, format == 1) && [1].all(iffy, iffy == 1)
    {"namespace": 1}.namespace == 1
    {"if": 1}.if == 1
    {"inner": 1}.inner == 1 && {"trueish": 1}.trueish == 1
    {"a": 1} . a == 1
    size ([1]) == 1
    has ({"a":1}.a)
    has(({"a":1}.a))
    .size([1]) == 1
    [1].all(x, .x == 1)
    [1].all(.x, true)
    [1].all((x), x == 1)
    true // a comment
    "\377" == "ÿ" && "\xff" == "ÿ" && "\Xff" == "ÿ"
    "\U0001F600" == "😀"
    b"ÿ".size() == 2 && b"\377".size() == 1
    r"\d" == "\\d" && R'\' == "\\"
    br"\d" == b"\\d"
    "" == '' && """""" == ""
    "\uffff" < "😀"
    "😀".size() == 1
    "😀a".charAt(1) == "a" && "😀a".indexOf("a") == 1 && "😀a".substring(1) == "a" && "a😀a".lastIndexOf("a") == 2
    "a".charAt(1) == ""
    "".indexOf("") == 0 && "".lastIndexOf("") == 0
    "ab".indexOf("", 2) == 2 && "ab".lastIndexOf("") == 2
    "aaa".lastIndexOf("aa") == 1 && "abab".lastIndexOf("ab", 1) == 0 && "a".lastIndexOf("abc") == -1
    "abc".substring(3) == ""
    "".split("") == [] && "".split(",") == [""] && "abc".split("", 2) == ["a", "bc"] && "aaa".split("aa") == ["", "a"]
    "".replace("", "x") == "x" && "ab".replace("", "-") == "-a-b-" && "ab".replace("", "-", 2) == "-a-b" && "ab".replace("a", "$&") == "$&b"
    "\ufeffa\u0085".trim() == "\ufeffa" && " ".trim() == ""
    "É".lowerAscii() == "É"
    [].join() == ""
    strings.quote("\x00") == "\"\x00\""
    matches("pr-1", "^pr-")
    "A".matches("(?i)a") && "😀".matches("^.$") && "a".matches("\\pL") && "a".matches("[[:alpha:]]") && "a".matches("(?P<n>a)")
    "%s".format([1.5e6]) == "1.5e+06"
    "%s".format([[1.5]]) == "[1.500000]"
    "%s".format([["a"]]) == "[\"a\"]"
    "%s".format([{"b": 1, "a": 2}]) == "{\"a\":2, \"b\":1}"
    "%s".format([[duration("1s")]]) == "[duration(\"1s\")]"
    "%s %s %s".format([dyn(null), dyn(int), dyn(b"a")]) == "null int a"
    "%f".format([1234.5]) == "1,234.500000"
    "%.0f %.0f %.2f %.2f".format([0.5, 2.5, 2.675, 1.005]) == "0 2 2.67 1.00"
    "%.1f".format([-0.01]) == "-0.0"
    "%%d".format([]) == "%d"
    "%x %X %o %b".format([-255, 255, 8, 5]) == "-ff FF 10 101"
    "%x".format(["é"]) == "c3a9"
    "%.2d".format([1]) == "1"
    [duration("1s")].filter(d, false).sum() == duration("0s")
    [1.0].filter(d, false).sum() + 1.0 == 1.0
    dyn([]).sum() == 0
    [].isSorted()
    dyn([dyn(1), dyn(2.0)]).max() == 2
    string(timestamp("2030-01-01T00:00:00+02:00") + duration("1.25s")) == "2030-01-01T00:00:01.25+02:00"
    string(timestamp("2030-01-01T00:00:00+00:00")) == "2030-01-01T00:00:00Z"
    b"\\u" == br"\u"
    "a//b" != "a"
    --dyn("a") == "a"
    !!dyn(1) == 1
    1 + 2 * 3 - 4 / 2 % 3 == 5 && 10 - 3 - 2 == 5 && 100 / 10 / 5 == 2
    true || false && false
    1 in [1] in [true]
    1 == 1 != false
    -[1][0] == -1
    """"a""" == '"a'
    """a\"""" == 'a"'
    r"""a\""" == "a\\"
    "\u00e9" == "é"
    [1].map(x, x > 0, x * 2) == [2]
    [0, 1].exists(x, 1 / x == 1)
    ![0, 1].all(x, 1 / x == 2)
    dyn(1) || true
    int(timestamp("1969-12-31T23:59:59.5Z")) == -1
    false < true && b"a" < b"b"
    null < null || true
    [[]].map(x, x + [1]) == [[1]]
    [].map(x, x + 1) == []
    [].all(x, x.a)
    {}.a == 1 || true
    [[1]].all(x, x.all(x, x == 1))
    [1, 2].map(x, [x].map(y, y + x)) == [[2], [4]]
  `),
  )('%s is true', async expression => {
    expect(await outcomeOf(expression)).toBe(true);
  });

  it.each(
    lines(String.raw`
    timestamp(253402300800) > timestamp(0)
    int("") == 0
    int(" 1") == 1
    int("0x10") == 16
    int("1_0") == 10
    int("1.0") == 1
    int("9223372036854775808") > 0
    uint("+1") == 1u
    uint("-0") == 0u
    uint(-0.5) == 0u
    int(9223372036854775807.0) > 0
    int(-9223372036854775808.0) < 0
    uint(18446744073709551615.0) > 0u
    !(double("1500m") > 0.5)
    double("") == 0.0
    double(" 1") == 1.0
    double("1e999") > 0.0
    double("0x10") == 16.0
    double("+nan") != 1.0
    !(double("nan") > 0.5)
    !(dyn(1) > 0.0/0.0)
    bool("tRUE")
    string(b"\xff") != ""
    string(null) == "null"
    string(dyn(null)) == "null"
    string(dyn([1])) != ""
    string(dyn(int)) == "int"
    int(dyn(true)) == 1
    duration(5) == duration("5s")
    duration("") == duration("0s")
    duration("-") == duration("0s")
    duration(".s") == duration("0s")
    duration("1d") > duration("0s")
    duration("1M") > duration("0s")
    duration("1H") > duration("0s")
    duration("1h 30m") > duration("0s")
    duration("9999999h") > duration("0s")
    timestamp("2030-02-30T00:00:00Z") > timestamp(0)
    timestamp("2030-02-01T24:00:00Z") > timestamp(0)
    timestamp("2030-02-01T23:59:60Z") > timestamp(0)
    timestamp("2030-02-01t00:00:00z") > timestamp(0)
    timestamp("2030-02-01") > timestamp(0)
    timestamp("2030-02-01T00:00:00") > timestamp(0)
    timestamp("0000-02-01T00:00:00Z") < timestamp(0)
    timestamp(0) - timestamp("0001-01-01T00:00:00Z") > duration("1s")
    timestamp(0).getHours("utc") == 0
    timestamp(0).getHours("local") == 0
    timestamp(0).getHours("UTC+3") == 3
    timestamp(0).getHours("europe/rome") == 1
    timestamp(0).getHours("PST") == 16
    timestamp(0).getHours("+0100") == 1
    dyn(timestamp(5)).seconds == 5
    dyn(duration("5s"))["seconds"] == 5
    !("a" in dyn("abc"))
    [1][dyn(0.5)] == 1
    [1][-1] == 1
    [1][1] == 1
    dyn([1])["0"] == 1
    dyn("abc")[0] == "a"
    dyn([1]).size == 1
    (dyn(1) ? true : true)
    -9223372036854775808 % -1 == 0
    -9223372036854775808 / -1 > 0
    1u / 0u > 0u
    "a".charAt(2) == ""
    "ab".indexOf("b", -1) == 1
    "abc".substring(2, 1) == ""
    dyn([1]).join() == "1"
    "a".matches(dyn("(?=a)"))
    "aa".matches(dyn("(a)\\1"))
    "a".matches(dyn("a{1001}")) || false
    dyn([{}]).isSorted()
    dyn([[1]]).min() == [1]
    dyn([null]).max() == null
    dyn([true]).sum()
    dyn([[1],[2]]).sum() == [1,2]
    dyn([dyn(1), dyn(2.0)]).sum() == 3
    -(-dyn("a")) == "a"
    !!!dyn(1)
    [0, 1].exists_one(x, 1 / x == 1)
    [0, 1].map(x, 1 / x).size() == 2
    [1].exists_one(x, dyn(1))
    [1].filter(x, dyn(1)).size() == 1
    [1].all(x, dyn(1))
    dyn(null).all(x, true)
    dyn("ab").all(x, true)
    size(dyn(null)) == 0
    size(dyn(1)) == 0
    dyn(null) < 1
    dyn("1") < 2
    dyn(true) > 0
    dyn(1) + 1.0 == 2.0
    dyn(null) + "a" != ""
    dyn(1).startsWith("1")
    "1".contains(dyn(1))
    timestamp(dyn(1.5)) > timestamp(0)
    timestamp(dyn(1u)) > timestamp(0)
    duration(dyn(null)) > duration("0")
    int(dyn(null)) == 0
    double(dyn(null)) == 0.0
    double(dyn(true)) == 1.0
    bytes(dyn(1)) != b""
    dyn(timestamp(0)) - dyn(1) < timestamp(0)
    dyn(duration("1s")).getDate() == 1
    timestamp(253402300799) + duration("1s") > timestamp(0)
    duration("2562047h") + duration("1h") > duration("0")
    0u - 1u > 0u
    -dyn(1u) < 0
    !(1 in dyn(null))
    {"a": 1}[dyn(null)] == 1
    {"a": 1}.b == 1
    {"constructor": 1}.toString == 1
  `),
  )('%s is an error when it runs', async expression => {
    expect(await outcomeOf(expression)).toBe('ConditionEvaluationError');
  });

  it.each(
    lines(String.raw`
    bool(1)
    -duration("1s") < duration("0s")
    timestamp(0) + timestamp(0) > timestamp(0)
    timestamp(5).seconds == 5
    1 != null
    "a" != null
    [1] != null
    {} != null
    1 == 1.0
    [1] != ["a"]
    [1] == [1.0]
    {"a": 1} != {"a": "b"}
    !("a" in [1])
    !(1 in {"a": 1})
    [1,2].all(x, x != "a")
    [1,2].map(x, x * 2).all(x, x != "a")
    [1,2].filter(x, true)[0] != "a"
    "a,b".split(",")[0] != 1
    "a,b".split(",").exists(x, x == 1) || true
    {"a": 1}.a != "b"
    {"a": 1}["a"] != "b"
    {"a": 1}.all(k, k != 1)
    [1][1u] == 1 || true
    "a".b == 1 || true
    has("a".b) || true
    1.all(x, true) || true
    "ab".all(x, true) || true
    [1].all(x, x) || true
    [1].exists_one(x, 1) || true
    [1].filter(x, x).size() == 1 || true
    [1].existsOne(x, true)
    (true ? 1 : "a") == 1
    (true ? 1 : null) == 1
    (1 ? true : true) || true
    ([1] + ["a"]).size() == 2
    ([] + [1])[0] != "a"
    dyn(1) + 1 != "a"
    size(dyn([])) != "a"
    type(1) != 1
    google == 1 || true
    google.foo == 1 || true
    int.a == 1 || true
    Foo{} == 1 || true
    5.0 % 2.0 == 1.0
    9223372036854775808 > 0
    -9223372036854775809 < 0
    -(9223372036854775808) < 0
    18446744073709551616u > 0u
    -1u < 0u
    1e999 > 0.0
    0X10 == 16
    1. == 1.0
    1.e3 == 1000.0
    +1 == 1
    !-1 == 1 || true
    -!true == 1 || true
    -1.size() == 1 || true
    true ? true ? true : false : false
    size([1],) == 1
    [1].all(namespace, namespace == 1)
    [1].all(if, true)
    {"in": 1}.in == 1
    {"true": 1}.true == 1
    {"null": 1}.null == 1
    {"a": 1}.?a == 1
    has({"a":1}["a"])
    [1].all(__result__, true)
    true /* a */
    true;
    true and true
    "\q" != ""
    "\." != ""
    "\8" != ""
    "\400" != ""
    "\ud83d" != ""
    "\ud83d\ude00" != ""
    "\U00110000" != ""
    b"\u00ff" != b""
    b"\U000000ff" != b""
    rb"\d" == b"\\d"
    "a" "b" == "ab"
    [1].join() == "1" || true
    contains("a", "a")
    "a".startsWith(1) || true
    "%f".format([1]) != ""
    "%d".format([1.0/0.0]) != ""
    "%d".format(["a"]) == "" || true
    "%d".format([1, 2]) == "" || true
    "%".format([]) == "%"
    "%.f".format([1.0]) != ""
    "%5d".format([1]) != ""
    [{}].isSorted()
    ["a"].sum() == "a" || true
    [1].sum() != "a"
    [1].min() != "a"
    [1].indexOf("a") == -1
    !(!dyn(1)) == 1
    -1.5.size() == 1 || true
    1.0.a == 1 || true
    1.a == 1 || true
    0x == 0
    1u2 == 1u
    1e == 1
    1.5u == 1u
    1e3u == 1u
    0xg == 0
    00x1 == 1
    '''a'''' == "a'"
    "\18" != ""
    "\x1" != ""
    [1].map(x) == [1] || true
    dyn("a") + 1 == "a1"
    uint(timestamp(0)) == 0u
    duration("1s") - timestamp(0) < timestamp(0)
    duration("1s") * 2 > duration("1s")
    duration("1s").getHours("UTC") == 0
    [1] < [2] || true
    toString(1) == 1 || true
    1.constructor() || true
    dyn == 1 || true
  `),
  )('%s does not compile', async expression => {
    expect(await outcomeOf(expression)).toBe('ConditionCompileError');
  });

  it.each([
    ['// a\n// b\ntrue // c\n&& true // d', true],
    ['"""a\r\nb\rc""" == "a\\nb\\nc"', true],
    ['dyn(9007199254740993) != 9007199254740992.0', false],
    ['"a\nb" != ""', 'ConditionCompileError'],
    ['{"a-b": 1}.`a-b` == 1', 'ConditionCompileError'],
  ])('%j gives %s', async (expression, outcome) => {
    expect(await outcomeOf(expression)).toBe(outcome);
  });
});

// Kubernetes has a later cel-go, with other options.
it.each([
  ['1 < 2.0', 'ConditionCompileError'],
  ['"".indexOf("a") == -1', 'ConditionEvaluationError'],
  ['"ab".indexOf("b", 2) == -1', 'ConditionEvaluationError'],
  ['[1, "a", null].size() == 3', true],
  [
    'cel.bind(n, 1 / 0, true) && cel.bind(n, 1, cel.bind(n, n + 1, n == 2))',
    true,
  ],
  ['cel.bind(n, 1 / 0, n != 1)', 'ConditionEvaluationError'],
  ['cel.bind(n, 1, n != "a")', 'ConditionCompileError'],
  ['pair([], 1) != null', 'ConditionEvaluationError'],
  ['[2, 1].sort_by(_1, _1) == [1, 2]', true],
])(
  "in cleaner-controller's dialect, %s gives %s",
  async (expression, outcome) => {
    expect(await outcomeOf(expression)).toBe(outcome);
  },
);
