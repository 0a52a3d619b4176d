// What the generator may write. In a rule, ‹kind› stands for an expression of that kind.

/** Unknowns of each type, with and without refinements. `timestamp()` is unknown while planning. */
export const LOCALS = {
  any: 'jsondecode(timestamp())',
  string: 'tostring(local.any)',
  number: 'tonumber(local.any)',
  bool: 'tobool(local.any)',
  prefixed: '"ab-${local.string}"',
  bounded: 'local.bool ? 1 : 3',
  list: 'local.bool ? tolist(["a"]) : null',
  short: 'local.bool ? tolist([1]) : tolist([1, 2])',
  set: 'local.bool ? toset(["a"]) : toset(["a", "b"])',
  map: 'local.bool ? tomap({ a = "x" }) : null',
  tuple: 'local.bool ? [1, "a"] : [2, "b"]',
  object: 'local.bool ? { a = 1, b = "x" } : { a = 2, b = "y" }',
  template: '"$${a}-%%{ if b != null }$${upper(b)}%%{ endif }"',
};

export const FILES = {
  'files/a.txt': 'héllo\r\n',
  'files/.hidden': '',
  'files/(b).json': '[1]',
  'files/sub/c.txt': 'c',
  'files/sub/deep/d.bin': Buffer.from([0xff, 0]),
  'files/value.tftpl': '${a}',
  'files/text.tftpl': '%{ for x in [a, b] ~}\n- ${jsonencode(x)}\n%{ endfor ~}\n',
};

const lines = (text: string) => text.trim().split(/ *[\n¦] */);

/** Rules that end the recursion. */
export const LEAVES = {
  string: lines(`
    "" ¦ "a" ¦ "b" ¦ "ab" ¦ "ab-c" ¦ "1" ¦ "-2.50" ¦ "true" ¦ "Hello, wORLD" ¦ " a b " ¦ "a,b,,c" ¦ "a\\nb\\n" ¦ "‹text›" ¦ "‹text›"`),
  number: lines(`
    0 ¦ 1 ¦ 1 ¦ 2 ¦ 3 ¦ 10 ¦ 255 ¦ (-1) ¦ (-7) ¦ 0.1 ¦ 0.5 ¦ 2.5 ¦ 1.005 ¦ (-0.3) ¦ 1e6 ¦ 1e-7 ¦ 1e21 ¦ 9007199254740993
    ‹digits› ¦ ‹digits›.‹digits› ¦ ‹digits›e-‹small›`),
  small: lines('0 ¦ 0 ¦ 1 ¦ 1 ¦ 2 ¦ 2 ¦ 3 ¦ 4 ¦ 8'),
  index: lines('‹small› ¦ ‹small› ¦ ‹small› ¦ (-1) ¦ (-2) ¦ "1" ¦ 1.5'),
  bool: lines('true ¦ false'),
  key: lines('"a" ¦ "a" ¦ "b" ¦ "c" ¦ "1" ¦ "__proto__"'),
  list: lines('[] ¦ [‹scalar›] ¦ ‹strings› ¦ ‹strings› ¦ ‹numbers› ¦ [‹scalar›, ‹scalar›]'),
  strings: lines(
    '[‹string›] ¦ [‹key›, ‹key›] ¦ [‹string›, ‹key›, ‹string›] ¦ tolist([‹key›, ‹string›]) ¦ toset([‹key›, ‹string›])',
  ),
  numbers: lines(
    '[‹number›] ¦ [‹small›, ‹number›, ‹small›] ¦ tolist([‹number›, ‹small›]) ¦ toset([‹small›, ‹number›])',
  ),
  map: lines('{} ¦ { a = ‹scalar› } ¦ { a = ‹number›, b = ‹string› } ¦ tomap({ a = ‹string›, c = ‹string› })'),
  scalar: lines('‹string› ¦ ‹string› ¦ ‹number› ¦ ‹number› ¦ ‹bool›'),
  any: lines('‹scalar› ¦ ‹scalar› ¦ ‹list› ¦ ‹map›'),
  pattern: lines(String.raw`
    "a" ¦ "" ¦ "a*" ¦ "." ¦ "^" ¦ "\\b" ¦ "(a)|(b)" ¦ "(\\w)(\\w*)" ¦ "(?P<n>[a-z]+)" ¦ "(?P<n>a)(b)" ¦ "(?i)h\\S+" ¦ "[[:digit:]]+"
    "\\pL+?" ¦ "(?m)$" ¦ "(" ¦ "a{2,1}" ¦ "(?<x>.)(?<y>.)?" ¦ "[^a]\\z"`),
  replacement: lines('"-" ¦ "" ¦ "$0$0" ¦ "<$1>" ¦ "$1x" ¦ "$${1}x" ¦ "$n$$" ¦ "$" ¦ "$2$01"'),
  time: lines(`
    "2024-02-29T23:59:59Z" ¦ "1969-12-31T00:00:00.5+05:30" ¦ "0001-01-01T12:00:00-00:30" ¦ "2023-02-29T00:00:00Z"
    "9999-12-31T13:07:09.123456789-11:00" ¦ "2024-03-05T07:08:09+00:00" ¦ "2024-03-05t07:08:09z" ¦ "2024-03-05T07:08:60Z"`),
  duration: lines(
    '"‹small›h" ¦ "-‹digits›.‹small›m" ¦ "1h‹digits›s" ¦ "+.5s" ¦ "0" ¦ "‹digits›ms‹small›us" ¦ "1d" ¦ "1.h" ¦ "-"',
  ),
  clock: lines(`YYYY ¦ YY ¦ Y ¦ M ¦ MM ¦ MMM ¦ MMMM ¦ D ¦ DD ¦ EEE ¦ EEEE ¦ h ¦ hh ¦ H ¦ HH ¦ AA ¦ aa ¦ m ¦ mm ¦ s ¦ ss
    Z ¦ ZZZ ¦ ZZZZ ¦ ZZZZZ ¦ - ¦ é ¦ '' ¦ 'it''s' ¦ '`),
  cidr: lines(`
    "10.0.0.0/8" ¦ "192.168.1.77/24" ¦ "0.0.0.0/0" ¦ "255.255.255.252/30" ¦ "010.1.2.3/32" ¦ "10.‹small›.0.0/1‹small›" ¦ "10.0.0.1"
    "fd00:0:0:1::/64" ¦ "::/0" ¦ "2001:DB8::1:0:0:1/126" ¦ "1:0:2::10.0.0.0/112" ¦ "1::2::/64" ¦ "10.0.0.0/33"`),
  encoding: lines(
    '"UTF-8" ¦ "UTF-16" ¦ "utf-16le" ¦ "UTF-16BE" ¦ "ISO-8859-1" ¦ "windows-1252" ¦ "Shift_JIS" ¦ "IBM437" ¦ "hex"',
  ),
  path: lines(`
    "files/a.txt" ¦ "files/a.txt" ¦ "./files/sub/../.hidden" ¦ "files/sub/deep/d.bin" ¦ "files/sub/" ¦ "files/none" ¦ "/" ¦ "" ¦ "a//b/.."`),
  glob: lines(
    '"*" ¦ "**" ¦ "**/*.txt" ¦ "*/*" ¦ "{a,sub/c}.t?t" ¦ "[!a]*" ¦ "(b).*" ¦ "sub/**" ¦ "../files/[a-c].*" ¦ "**.txt"',
  ),
  yaml: lines(String.raw`
    ‹word› ¦ a: ‹word› ¦ [‹word›, ‹word›] ¦ - ‹word›\n- b: ‹word›\n  c: [‹word›] ¦ ‹word›: 1 ¦ a: &x {b: ‹word›}\nc:\n  b: 1\n  <<: *x
    a: |\n  ‹word›\n\nb: >-\n  ‹word›\n  ‹word› ¦ ---\n‹word›\n... ¦ a: 1\na: ‹word› ¦ # ‹word›`),
  word: lines(`
    a ¦ yes ¦ Off ¦ ~ ¦ null ¦ NuLL ¦ 017 ¦ 0o17 ¦ 0x1F ¦ -0x1F ¦ 0b11 ¦ 1_000 ¦ 1e3 ¦ +.5 ¦ 1. ¦ -.inf ¦ .nan ¦ 1:30 ¦ '1' ¦ 1.2.3 ¦ é
    2001-12-14 ¦ 2001-1-2 3:04:05.6 ¦ 2001-12-14t21:59:43+01:00 ¦ 2001-13-14 ¦ !!str 1 ¦ !!int 1_0 ¦ !!float x ¦ !!bool y ¦ !!null a
    !!binary aGk= ¦ !!timestamp 2001-12-14 ¦ !x 1 ¦ *x ¦ {} ¦ 0xFFFFFFFFFFFFFFFFFF ¦ ‹digits›`),
  field: lines(String.raw`a ¦ b ¦ c ¦ 1 ¦ \"x,\"\"y\" ¦ \"l\r\nm\" ¦ é ¦ x\"y ¦ \"\" ¦ \r`),
};

/** Values that are unknown, null or wrong, where one of the kind is expected. */
export const ODDITIES = {
  string: lines('local.string ¦ local.prefixed ¦ tostring(null) ¦ sensitive(‹string›)'),
  number: lines('local.number ¦ local.bounded ¦ tonumber(null) ¦ sensitive(‹number›) ¦ (1 / 0) ¦ (0 * -1)'),
  index: lines('local.number ¦ sensitive(‹index›) ¦ length(‹list›)'),
  key: lines('local.string ¦ sensitive(‹key›)'),
  bool: lines('local.bool ¦ local.bool ¦ tobool(null) ¦ sensitive(‹bool›)'),
  list: lines('local.list ¦ local.short ¦ local.set ¦ local.tuple ¦ (true ? null : tolist(["a"])) ¦ sensitive(‹list›)'),
  strings: lines('local.list ¦ local.set ¦ sensitive(‹strings›)'),
  numbers: lines('local.short ¦ sensitive(‹numbers›)'),
  map: lines(
    'local.map ¦ local.object ¦ (true ? null : { a = 1 }) ¦ (true ? null : tomap({ a = "x" })) ¦ sensitive(‹map›)',
  ),
  any: lines('local.any ¦ null ¦ null ¦ ‹any› ¦ ‹any› ¦ {}.missing'),
};

/** Rules that hold for every kind, which they call ‹same›. */
export const WRAPPERS = lines(`
  (‹bool› ? ‹same› : ‹same›) ¦ (‹bool› ? ‹same› : ‹same›) ¦ try(‹same›, ‹same›) ¦ coalesce(‹same›, ‹same›) ¦ "\${‹same›}"
  [‹same›, ‹any›][0] ¦ { a = ‹same› }.a ¦ one([‹same›]) ¦ nonsensitive(‹same›) ¦ lookup({ a = ‹same› }, ‹key›, ‹same›)`);

export const BRANCHES = {
  string: lines(`
    "‹text›\${‹scalar›}‹text›" ¦ "\${‹scalar›} \${~ ‹scalar›}" ¦ "%{ if ‹bool› }\${‹scalar›}%{ else ~} b%{ endif }"
    "x%{ for k, v in ‹list› }\${k}=\${v};%{ endfor }" ¦ "%{ for k, v in ‹map› }\${k}\${v}%{ endfor }"
    chomp(‹string›) ¦ lower(‹string›) ¦ upper(‹string›) ¦ title(‹string›) ¦ strrev(‹string›) ¦ trimspace(‹string›)
    trim(‹string›, ‹string›) ¦ trimprefix(‹string›, ‹key›) ¦ trimsuffix(‹string›, ‹key›) ¦ indent(‹index›, ‹string›)
    substr(‹string›, ‹index›, ‹index›) ¦ join(‹string›, ‹list›) ¦ join("", ‹strings›, ‹numbers›) ¦ tostring(‹scalar›)
    replace(‹string›, ‹string›, ‹string›) ¦ replace(‹string›, "/\${‹pattern›}/", ‹replacement›)
    format("‹verb›", ‹number›) ¦ format("‹verb›", ‹number›) ¦ format("‹verb›", ‹small›) ¦ format("a-‹verb›|‹verb›", ‹scalar›, ‹any›)
    format("%[2]v %%%[1]s %v", ‹string›, ‹any›) ¦ format(‹string›, ‹list›...)
    jsonencode(‹any›) ¦ jsonencode(‹any›) ¦ yamlencode(‹any›) ¦ yamlencode({ a = [‹any›, "‹prose›"], "‹text›" = { b = "‹prose›" } })
    base64encode(‹string›) ¦ base64decode(base64encode(‹string›)) ¦ base64decode(‹string›) ¦ urlencode(‹string›)
    base64gzip(‹string›) ¦ base64gzip("‹prose›") ¦ base64gunzip(base64gzip(‹string›)) ¦ urldecode(urlencode(‹string›))
    textencodebase64(‹string›, ‹encoding›) ¦ textdecodebase64(textencodebase64(‹string›, ‹encoding›), ‹encoding›)
    md5(‹string›) ¦ sha1(‹string›) ¦ sha256(‹string›) ¦ sha512(‹string›) ¦ base64sha256(‹string›) ¦ base64sha512(‹string›)
    uuidv5("url", ‹string›) ¦ uuid() ¦ bcrypt(‹string›) ¦ timestamp() ¦ rsadecrypt(‹string›, ‹string›)
    formatdate("‹clock›‹clock› ‹clock›", ‹time›) ¦ timeadd(‹time›, ‹duration›)
    cidrhost(‹cidr›, ‹index›) ¦ cidrhost(‹cidr›, ‹number›) ¦ cidrnetmask(‹cidr›) ¦ cidrsubnet(‹cidr›, ‹small›, ‹small›)
    basename(‹path›) ¦ dirname(‹path›) ¦ abspath("/\${‹path›}") ¦ pathexpand(‹path›) ¦ file(‹path›) ¦ filebase64(‹path›)
    filemd5(‹path›) ¦ filesha1(‹path›) ¦ filesha256(‹path›) ¦ filesha512(‹path›) ¦ filebase64sha256(‹path›) ¦ filebase64sha512(‹path›)
    templatefile("files/text.tftpl", ‹map›) ¦ templatestring(local.template, { a = ‹scalar›, b = ‹string› })`),
  number: lines(`
    (‹number› + ‹number›) ¦ (‹number› - ‹number›) ¦ (‹number› * ‹number›) ¦ (‹number› / ‹number›) ¦ (‹number› % ‹number›) ¦ (-‹number›)
    (‹number› + ‹number› * ‹number› - ‹index›) ¦ (length(‹string›) / length(‹list›)) ¦ length(‹any›) ¦ length(‹string›)
    abs(‹number›) ¦ ceil(‹number›) ¦ floor(‹number›) ¦ signum(‹number›) ¦ max(‹number›, ‹number›) ¦ min(‹numbers›...)
    pow(‹number›, ‹small›) ¦ pow(‹number›, -‹small›) ¦ pow(‹number›, 0.5) ¦ log(‹number›, ‹number›) ¦ sum(‹numbers›) ¦ tonumber(‹scalar›)
    parseint(‹string›, 36) ¦ parseint("-‹digits›", ‹number›) ¦ index(‹list›, ‹scalar›) ¦ index(‹strings›, ‹key›) ¦ timecmp(‹time›, ‹time›)`),
  bool: lines(`
    (‹any› == ‹any›) ¦ (‹list› != ‹list›) ¦ (‹map› == ‹map›) ¦ (‹number› == ‹number›) ¦ (‹any› != null) ¦ (‹string› == ‹string›)
    (‹number› < ‹number›) ¦ (‹number› <= ‹number›) ¦ (‹number› > ‹index›) ¦ (‹number› >= ‹small›)
    (‹bool› && ‹bool›) ¦ (‹bool› || ‹bool›) ¦ (!‹bool›) ¦ can(‹any›) ¦ issensitive(‹any›) ¦ tobool(‹scalar›)
    alltrue([‹bool›, ‹bool›]) ¦ anytrue([‹bool›, ‹bool›]) ¦ contains(‹list›, ‹scalar›) ¦ contains(‹strings›, ‹key›)
    startswith(‹string›, ‹string›) ¦ endswith(‹string›, ‹key›) ¦ strcontains(‹string›, ‹key›) ¦ fileexists(‹path›) ¦ cidrcontains(‹cidr›, ‹cidr›)`),
  strings: lines(`
    split(‹key›, ‹string›) ¦ split("", ‹string›) ¦ sort(‹list›) ¦ compact(‹list›) ¦ keys(‹map›) ¦ formatlist("%v-%s", ‹list›, ‹scalar›)
    formatlist("%s%v", ‹strings›, ‹list›) ¦ cidrsubnets(‹cidr›, ‹small›, ‹small›, 2) ¦ fileset("files", ‹glob›)`),
  numbers: lines(
    'range(‹index›) ¦ range(‹number›, ‹small›) ¦ range(‹small›, ‹index›, ‹number›) ¦ [for v in ‹numbers› : v * ‹number›]',
  ),
  list: lines(`
    ‹strings› ¦ ‹strings› ¦ ‹numbers› ¦ [‹any›, ‹any›] ¦ [‹list›, ‹list›] ¦ [‹map›, ‹map›] ¦ tolist(‹list›) ¦ toset(‹list›)
    tolist([‹map›, ‹map›]) ¦ toset([‹list›, ‹list›]) ¦ toset([‹map›, ‹map›]) ¦ ‹any›[*] ¦ [‹map›, ‹map›][*].a ¦ ‹list›[*][0] ¦ ‹list›.*.a
    [for k, v in ‹list› : [k, v]] ¦ [for v in ‹list› : v if v != ‹scalar›] ¦ [for k, v in ‹map› : ‹any› if ‹bool›]
    concat(‹list›, ‹list›) ¦ concat(tolist(‹list›), tolist(‹list›)) ¦ flatten([‹list›, ‹any›]) ¦ flatten(‹list›) ¦ distinct(‹list›) ¦ reverse(‹list›)
    slice(‹list›, 0, ‹small›) ¦ slice(‹list›, ‹index›, ‹index›) ¦ chunklist(‹list›, ‹index›) ¦ coalescelist(‹list›, ‹list›) ¦ values(‹map›)
    setunion(‹list›, ‹list›) ¦ setintersection(‹list›, ‹strings›) ¦ setsubtract(‹list›, ‹list›) ¦ setproduct(‹list›, ‹list›)
    matchkeys([‹scalar›, ‹scalar›], [‹key›, ‹key›], ‹list›) ¦ regexall(‹pattern›, ‹string›) ¦ csvdecode("‹field›,‹field›\\n‹field›,‹field›\\r\\n")`),
  map: lines(`
    { a = ‹any›, b = ‹any› } ¦ { (‹key›) = ‹any›, b = ‹scalar› } ¦ { a = ‹map› } ¦ { a = ‹list›, b = ‹list› } ¦ tomap(‹map›) ¦ tomap({ a = ‹map›, b = ‹map› })
    { for k, v in ‹map› : "\${k}x" => v if ‹bool› } ¦ { for i, v in ‹list› : v => i... } ¦ { for v in ‹strings› : v => ‹any› }
    merge(‹map›, ‹map›) ¦ merge(‹map›, ‹map›, ‹map›) ¦ merge([‹map›]...) ¦ zipmap([‹key›, ‹key›], ‹list›) ¦ transpose({ a = ‹strings›, b = ‹list› })`),
  scalar: LEAVES.scalar,
  any: lines(`
    ‹string› ¦ ‹string› ¦ ‹string› ¦ ‹string› ¦ ‹number› ¦ ‹number› ¦ ‹bool› ¦ ‹bool› ¦ ‹list› ¦ ‹list› ¦ ‹list› ¦ ‹list› ¦ ‹map› ¦ ‹map›
    ‹list›[‹index›] ¦ ‹map›[‹key›] ¦ ‹map›.a ¦ element(‹list›, ‹index›) ¦ lookup(‹map›, ‹key›, ‹any›) ¦ lookup(‹map›, ‹key›) ¦ one(‹list›)
    regex(‹pattern›, ‹string›) ¦ jsondecode(jsonencode(‹any›)) ¦ jsondecode(‹string›) ¦ yamldecode(yamlencode(‹any›)) ¦ yamldecode("‹yaml›")
    templatefile("files/value.tftpl", { a = ‹any› }) ¦ ephemeralasnull(‹any›)`),
};
