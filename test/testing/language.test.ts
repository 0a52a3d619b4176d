// Each suite is run by ordo and by Terraform, which must give every run the same status.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folder } from '../support/folder.js';
import { needsLab } from '../support/lab.js';
import { holds, statusesIn } from './support.js';

/** A run's name starts with the status that it must get. */
async function agree(t, files, ...args) {
  const { ordo, terraform } = folder(t, files, { TF_VAR_from_env: 'env' });
  const results = [];
  for (const tool of [terraform, ordo]) {
    await tool('init');
    const { stdout, status } = await tool.try('test', '-json', ...args);
    const statuses = statusesIn(stdout);
    assert.ok(statuses.length > 0, stdout);
    const problems = stdout.split('\n').filter((line) => line.includes('"diagnostic"'));
    for (const [run, got] of statuses) {
      const said = problems.filter((line) => line.includes(`"${run}"`)).join('\n');
      assert.equal(got, run.split('_')[0], `${tool === ordo ? 'ordo' : 'Terraform'}: ${run} is ${got}\n${said}`);
    }
    results.push({ statuses, status });
  }
  assert.deepEqual(results[1], results[0]);
}

test('variables, outputs, modules and states', needsLab(), (t) =>
  agree(
    t,
    {
      'main.tf': `
        variable "a" { default = "default" }
        variable "from_env" {}
        variable "list" { type = list(number) }
        resource "terraform_data" "x" { input = var.a }
        resource "terraform_data" "y" {}
        locals { loud = upper(var.a) }
        output "id" { value = terraform_data.x.id }
        output "secret" {
          value     = "s"
          sensitive = true
        }`,
      'setup/main.tf': `
        variable "in" { default = "" }
        resource "terraform_data" "s" {}
        output "fleeting" {
          value     = 1
          ephemeral = true
        }
        output "name" { value = "made\${var.in}" }
        output "id" { value = terraform_data.s.id }`,
      'root.tftest.hcl': `run "pass_flag" {\n${holds('var.a == "flag" && var.list[1] == 2 && var.from_env == "env"')}\n}`,
      'tests/terraform.tfvars': 'a = "folder"',
      'tests/folder.tftest.json': JSON.stringify({
        run: { pass_folder: { command: 'plan', assert: [{ condition: '${var.a == "folder"}', error_message: 'no' }] } },
      }),
      'tests/main.tftest.hcl': `
        test { parallel = false }
        variable "declared" { default = "d" }
        variables {
          a     = "file"
          extra = "\${var.declared}-\${var.a}"
        }
        run "pass_setup" {
          module { source = "./setup" }
        }
        run "pass_file" {
          ${holds('local.loud == "FILE" && var.extra == "d-file" && output.secret == "s"')}
        }
        run "fail_goes_on" {
          ${holds('var.a == "other"')}
        }
        run "pass_update" {
          variables { a = "\${run.pass_setup.name}-\${var.a}" }
          ${holds('terraform_data.x.output == "made-file" && output.id == run.pass_file.id')}
        }
        run "pass_replace" {
          plan_options { replace = [terraform_data.x] }
          ${holds('output.id != run.pass_file.id')}
        }
        run "pass_refresh_only" {
          plan_options { mode = refresh-only }
          variables { a = "ignored" }
          ${holds('terraform_data.x.output == "file"')}
        }
        run "pass_own_state" {
          state_key = "own"
          plan_options { target = [terraform_data.x] }
          ${holds('output.id != run.pass_replace.id')}
        }
        run "pass_same_module_same_state" {
          module { source = "./setup" }
          variables { in = "!" }
          ${holds('output.id == run.pass_setup.id && output.name == "made!"')}
        }
        run "pass_plan_only" {
          command   = plan
          state_key = "never applied"
        }
        run "error_unknown_input" {
          variables { a = run.pass_plan_only.id }
        }
        run "skip_rest" {}`,
    },
    '-var=a=flag',
    '-var=list=[1, 2]',
  ),
);

test('expected failures', needsLab(), (t) => {
  const run = (name, n, rest) => `run "${name}" {\nvariables { n = ${n} }\n${rest}\n}\n`;
  const planned = (expected) => `command = plan\nexpect_failures = [${expected}]`;
  return agree(t, {
    'main.tf': `
      variable "n" {
        ${holds('var.n != 1', 'validation')}
      }
      resource "terraform_data" "x" {
        count = 2
        lifecycle {
          ${holds('var.n != 2', 'precondition')}
          ${holds('var.n != 3 || self.id == ""', 'postcondition')}
        }
      }
      output "o" {
        value = 1
        ${holds('var.n != 4', 'precondition')}
      }
      check "c" {
        ${holds('var.n == 6 ? terraform_data.x[0].id != "a" : var.n != 5')}
      }`,
    'a.tftest.hcl': [
      run('pass_variable', 1, `${planned('var.n')}\n${holds('var.n == 1')}`),
      run('fail_assertions_still_count', 1, `${planned('var.n')}\n${holds('var.n == 2')}`),
      run('pass_precondition', 2, planned('terraform_data.x')),
      run('pass_output', 4, planned('output.o')),
      run('pass_check', 5, planned('check.c')),
      run('pass_postcondition', 3, 'expect_failures = [terraform_data.x]'),
      run('pass_check_in_apply', 5, 'expect_failures = [check.c]'),
      run('error_did_not_fail', 0, planned('var.n')),
    ].join(''),
    'b.tftest.hcl': run('error_nothing_to_apply', 1, 'expect_failures = [var.n]'),
    'c.tftest.hcl': run('error_check', 5, ''),
    'd.tftest.hcl': run('error_undecided_check', 6, 'command = plan'),
    'e.tftest.hcl': run('error_undecided', 0, `command = plan\n${holds('terraform_data.x[0].id == "a"')}`),
    'f.tftest.hcl': run('error_other_instance', 2, planned('terraform_data.x[0]')),
  });
});

test('mocks and overrides', needsLab(), (t) =>
  agree(t, {
    'main.tf': `
      variable "length" { default = 5 }
      resource "random_string" "s" {
        count  = 2
        length = var.length
      }
      data "local_file" "f" { filename = "absent" }
      module "child" {
        source   = "./child"
        for_each = toset(["a", "b"])
      }
      output "made" { value = random_string.s[0].result }`,
    'child/main.tf': `
      resource "terraform_data" "x" { input = "real" }
      locals { value = terraform_data.x.output }
      output "value" { value = local.value }
      output "other" { value = 1 }`,
    'mocks/local.tfmock.hcl': 'mock_data "local_file" {\ndefaults = { content = "shared", id = "shared" }\n}',
    'a.tftest.hcl': `
      mock_provider "local" { source = "./mocks" }
      mock_provider "random" {
        mock_resource "random_string" {
          defaults = { result = "mock", length = 99 }
        }
        override_resource {
          target = random_string.s[1]
          values = { result = "second" }
        }
      }
      override_module {
        target  = module.child["a"]
        outputs = { value = "given" }
      }
      run "pass_defaults" {
        ${holds('random_string.s[*].result == ["mock", "second"] && random_string.s[0].length == 5')}
        ${holds('length(random_string.s[0].id) == 8 && random_string.s[0].id != random_string.s[1].id')}
        ${holds('random_string.s[0].min_upper == 0 && !random_string.s[0].upper && random_string.s[0].keepers == null')}
        ${holds('data.local_file.f.content == "shared"')}
        ${holds('module.child["a"].value == "given" && module.child["a"].other == null && module.child["b"].value == "real"')}
      }
      run "pass_update_keeps" {
        variables { length = 6 }
        override_data {
          target = data.local_file.f
          values = { content = "run" }
        }
        ${holds('output.made == "mock" && data.local_file.f.content == "run" && data.local_file.f.id != "shared"')}
      }
      run "error_unknown_in_plan" {
        command   = plan
        state_key = "new"
        ${holds('output.made == "mock"')}
      }`,
    'b.tftest.hcl': `
      mock_provider "local" {}
      provider "random" {}
      mock_provider "random" {
        alias           = "fake"
        override_during = plan
        mock_resource "random_string" {
          defaults = { result = upper("early") }
        }
      }
      run "pass_early" {
        command   = plan
        providers = { random = random.fake, local = local }
        ${holds('output.made == "EARLY"')}
      }
      run "pass_real" {
        variables { length = 12 }
        override_module { target = module.child }
        ${holds('length(output.made) == 12 && module.child["b"].value == null')}
      }
      run "error_wrong_type" {
        override_data {
          target = data.local_file.f
          values = { content = [] }
        }
      }`,
  }),
);
