import { BOOL, boolValue, quote, STRING, stringValue, type Value } from '../../value/index.js';
import { defineFunction, FunctionError } from '../function.js';
import {
  bigIntegerAt,
  type Functions,
  integerAt,
  numberParameter,
  parameter,
  STRINGS,
  stringList,
  textFunction,
  textOf,
} from './define.js';
import { formatAddress, formatNetwork, type Network, parseAddress, parseNetwork, sizeOf } from './ip.js';

function networkArgument(text: string, argument = 0): Network {
  const network = parseNetwork(text);
  if (!network) throw new FunctionError(`${quote(text)} is not in CIDR notation, such as 10.0.0.0/16`, argument);
  return network;
}

function host(args: readonly Value[]): Value {
  const [network, index] = [networkArgument(textOf(args[0])), bigIntegerAt(args, 1)];
  const size = sizeOf(network);
  if (index >= size || index < -size)
    throw new FunctionError(`a /${network.length} network has no host with that number`, 1);
  return stringValue(formatAddress({ bits: network.bits, value: network.value + (index < 0n ? size + index : index) }));
}

function netmask(text: string): string {
  const network = networkArgument(text);
  if (network.bits !== 32) throw new FunctionError('only an IPv4 network has a netmask', 0);
  return formatAddress({ bits: 32, value: (1n << 32n) - sizeOf(network) });
}

/** The first subnet that the argument at `index` makes, by adding at least `least` bits to the prefix. */
function extended(network: Network, args: readonly Value[], index: number, least: number): Network {
  const [added, most] = [integerAt(args, index), network.bits - network.length];
  if (added < least) throw new FunctionError(`the prefix must be extended by ${least} or more bits`, index);
  if (added > most)
    throw new FunctionError(`a /${network.length} prefix can be extended by at most ${most} bits`, index);
  return { ...network, length: network.length + added };
}

function subnet(args: readonly Value[]): Value {
  const network = networkArgument(textOf(args[0]));
  const first = extended(network, args, 1, -network.length);
  const offset = bigIntegerAt(args, 2) * sizeOf(first);
  if (offset < 0n || offset >= sizeOf(network)) {
    throw new FunctionError(`the subnet's number must be from 0 to ${sizeOf(network) / sizeOf(first) - 1n}`, 2);
  }
  return stringValue(formatNetwork({ ...first, value: first.value + offset }));
}

function subnets(args: readonly Value[]): Value {
  const network = networkArgument(textOf(args[0]));
  const found: string[] = [];
  for (let i = 1, used = 0n; i < args.length; i++) {
    const first = extended(network, args, i, 1);
    const size = sizeOf(first);
    const offset = ((used + size - 1n) / size) * size;
    used = offset + size;
    if (used > sizeOf(network)) throw new FunctionError(`no room is left for a /${first.length} subnet`, i);
    found.push(formatNetwork({ ...first, value: first.value + offset }));
  }
  return stringList(found);
}

function contains(args: readonly Value[]): Value {
  const outer = networkArgument(textOf(args[0]));
  const address = parseAddress(textOf(args[1]));
  const inner = address ? { ...address, length: address.bits } : networkArgument(textOf(args[1]), 1);
  if (inner.bits !== outer.bits) throw new FunctionError('cannot compare IPv4 with IPv6', 1);
  return boolValue(inner.value >= outer.value && inner.value + sizeOf(inner) <= outer.value + sizeOf(outer));
}

const PREFIX = parameter('prefix', STRING);

export const networkFunctions: Functions = {
  cidrnetmask: textFunction(['prefix'], netmask),
  cidrhost: defineFunction({
    parameters: [PREFIX, numberParameter('hostnum')],
    returns: STRING,
    notNull: true,
    run: host,
  }),
  cidrsubnet: defineFunction({
    parameters: [PREFIX, numberParameter('newbits'), numberParameter('netnum')],
    returns: STRING,
    notNull: true,
    run: subnet,
  }),
  cidrsubnets: defineFunction({
    parameters: [PREFIX],
    variadic: numberParameter('newbits'),
    returns: STRINGS,
    notNull: true,
    run: subnets,
  }),
  cidrcontains: defineFunction({
    parameters: [PREFIX, parameter('contained_ip_or_prefix', STRING)],
    returns: BOOL,
    run: contains,
  }),
};
