// The configurations that are timed. Each maps file names to their text.
import { startMoto } from '../test/support/services.js';
import { startDistantVault } from './distant.js';
import { estate } from './estate.js';

const repeat = (count, block) => Array.from({ length: count }, (_, i) => block(i)).join('\n');

const one = { 'main.tf': 'resource "random_pet" "only" {}\noutput "pet" { value = random_pet.only.id }\n' };

/** Modules of five instances each, from two real providers. */
const modules = (instances) => ({
  'main.tf': `
    locals {
      apps = { for pair in setproduct(range(${instances / 100}), range(20)) : join("-", pair) => 9000 + pair[1] }
    }
    module "app" {
      source   = "./app"
      for_each = local.apps
      label    = each.key
      port     = each.value
    }
    output "urls" { value = { for label, app in module.app : label => app.url } }`,
  'app/main.tf': `
    variable "label" { type = string }
    variable "port" { type = number }
    resource "random_id" "release" {
      byte_length = 6
      keepers     = { label = var.label }
    }
    resource "random_pet" "host" { prefix = random_id.release.hex }
    resource "null_resource" "worker" {
      count    = 3
      triggers = { host = random_pet.host.id, settings = jsonencode({ shard = count.index, port = var.port }) }
    }
    output "url" { value = "http://\${random_pet.host.id}:\${var.port}/\${null_resource.worker[0].id}" }`,
});

/** 32 resources: a VPC, a gateway, and ten subnets with a route table each. */
const network = {
  'main.tf': `
    resource "aws_vpc" "this" { cidr_block = "10.8.0.0/16" }
    resource "aws_internet_gateway" "this" { vpc_id = aws_vpc.this.id }
    resource "aws_subnet" "this" {
      count      = 10
      vpc_id     = aws_vpc.this.id
      cidr_block = cidrsubnet(aws_vpc.this.cidr_block, 8, count.index)
    }
    resource "aws_route_table" "this" {
      count  = 10
      vpc_id = aws_vpc.this.id
    }
    resource "aws_route_table_association" "this" {
      count          = 10
      subnet_id      = aws_subnet.this[count.index].id
      route_table_id = aws_route_table.this[count.index].id
    }`,
};

/** 500 policies on Vault, in five layers that each use the names of the one before. */
const policies = {
  'main.tf': repeat(
    5,
    (i) => `resource "vault_policy" "tier${i}" {
      count  = 100
      name   = "\${${i ? `vault_policy.tier${i - 1}[count.index].name` : 'count.index'}}-${i}"
      policy = jsonencode({ path = { "secret/app" = { capabilities = ["list"] } } })
    }`,
  ),
};

const many = (name, count, body = '') => `resource "terraform_data" "${name}" {\ncount = ${count}\n${body}\n}\n`;

/** Timed for ordo, each installed peer and the providers alone, which make `width` calls at once. */
export const COMPARED = {
  one: { title: '1 resource', files: one, runs: 7 },
  modules: { title: '1,000 instances in 200 modules', files: modules(1000), runs: 3 },
  aws: { title: '32 AWS resources, on moto', files: network, runs: 3, server: startMoto },
  estate: { title: 'an estate of public AWS modules, on moto', files: estate, runs: 3, server: startMoto },
  far: {
    title: '500 Vault policies, 100 ms away',
    files: policies,
    runs: 3,
    server: () => startDistantVault(Infinity),
    width: 160,
  },
  throttled: {
    title: 'the same, 12 requests at once',
    files: policies,
    runs: 3,
    server: () => startDistantVault(12),
    width: 12,
  },
};

/** Timed for ordo only: the peers take many minutes on some. */
export const SHAPES = {
  large: { title: '10,000 instances in 2,000 modules', files: modules(10_000) },
  each: {
    title: 'one for_each of 10,000',
    files: {
      'main.tf': `resource "terraform_data" "each" {
        for_each = toset([for pair in setproduct(range(100), range(100)) : join("-", pair)])
        input    = each.key
      }`,
    },
  },
  splat: {
    title: 'a splat over 10,000, read by 10,000 others',
    files: {
      'main.tf':
        many('source', 10_000) + many('reader', 10_000, 'input = element(terraform_data.source[*].id, count.index)'),
    },
  },
  depends: {
    title: 'depends_on between two modules of 1,000',
    files: {
      'main.tf':
        'module "first" { source = "./many" }\nmodule "second" {\nsource = "./many"\ndepends_on = [module.first]\n}',
      'many/main.tf': many('all', 1000),
    },
  },
  chain: {
    title: 'a chain of 1,000 resources',
    files: {
      'main.tf': repeat(
        1000,
        (i) => `resource "terraform_data" "link${i}" { input = ${i ? `terraform_data.link${i - 1}.id` : 0} }`,
      ),
    },
  },
  state: {
    title: 'a 50 MB state of 1,000 instances',
    files: { 'main.tf': many('big', 1000, 'input = format("%025000d", count.index)') },
  },
};

const GENERATION = 'variable "generation" {\ntype = number\ndefault = 0\n}\n';

const swaps = (count) => ({
  'main.tf':
    GENERATION + many('rule', count, 'input = { slot = count.index + var.generation * (1 - 2 * (count.index % 2)) }'),
  'rules.ordo.hcl': `claim "slot" {
    type = terraform_data
    key  = [self.input.slot]
    spare { input = { slot = range(49000, 50000) } }
  }`,
});

const holder = (release) => (count) => ({
  'main.tf': `${GENERATION + many('group', count, 'triggers_replace = var.generation')}
    resource "terraform_data" "holder" { input = { groups = terraform_data.group[*].id } }`,
  'rules.ordo.hcl': `link "uses" {
    from = terraform_data.input.groups
    to   = terraform_data.id
    holds { release = ["${release}"] }
  }
  claim "id" {
    type = terraform_data
    key  = [self.id]
  }`,
});

/** By literal names: with references, the state itself would grow with the square of the chain. */
const nested = (count) => ({
  'main.tf':
    GENERATION +
    many(
      'box',
      count,
      `input            = { name = "box-\${count.index}", inside = "box-\${count.index - 1}" }
       triggers_replace = count.index == 0 ? var.generation : 0`,
    ),
  'rules.ordo.hcl': `link "inside" {
    from      = terraform_data.input.inside
    to        = terraform_data.input.name
    contained = true
  }`,
});

/** What rules must do grows with `count`. Each is applied, and then planned with `-var=generation=1`, at two sizes. */
export const GROWTH = {
  swaps: { title: 'objects that swap keys in pairs', files: swaps, count: 200 },
  moved: { title: 'replaced targets that one holder moves off', files: holder('update'), count: 500 },
  detached: { title: 'replaced targets that one holder is detached from', files: holder('detach'), count: 500 },
  nested: { title: 'objects, each contained in the one before', files: nested, count: 400 },
};

const POOL = `claim "pool" {
  type   = terraform_data
  key    = [self.input.pool]
  during = "change"
}`;
const MEMBER = 'input = { pool = "web" }\ntriggers_replace = var.generation';
const members = GENERATION + many('node', 5000, MEMBER);

/** Each is applied, and then planned with `-var=generation=1`: as plain replacements, and with `rules` as a roll. */
export const ROLLS = {
  roll: { title: '5,000 members', files: { 'main.tf': members }, rules: POOL },
  attached: {
    title: '5,000 members, each with an attachment',
    files: { 'main.tf': members + many('seat', 5000, 'triggers_replace = terraform_data.node[count.index].id') },
    rules: POOL,
  },
};
