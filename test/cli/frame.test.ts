import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { folder, until } from '../support/folder.js';

const ONE = {
  'main.tf':
    'variable "v" { description = "The value." }\nresource "terraform_data" "a" { input = var.v }\noutput "v" { value = var.v }',
};
const posix = { skip: process.platform === 'win32' };

/** `gate` is created until the file "open" exists, and `next` waits for it. */
const GATED = {
  'main.tf': `
resource "terraform_data" "gate" {
  provisioner "local-exec" { command = "trap '' INT TERM; echo waiting; until [ -e open ] || [ ! -e main.tf ]; do sleep 0.02; done" }
}
resource "terraform_data" "next" { input = terraform_data.gate.id }`,
};

async function atGate(project) {
  const job = project.ordo.start(['apply', '-auto-approve']);
  await until(() => job.stdout.includes('(local-exec): waiting'), 'the provisioner');
  return job;
}

describe('the command line', { concurrency: 2 }, () => {
  test('refuses bad input on standard error, without a trace', async (t) => {
    const { ordo } = folder(t, { ...ONE, junk: 'junk' });
    for (const [line, message] of [
      ['plam', /Did you mean "plan"/],
      ['show -state -plan=junk', /only one of/],
      ['show -compact-warnings -consolidate-warnings=false -plan=junk', /not a saved plan/],
      ['state lst', /Did you mean "list"/],
      ['login', /"login" is not supported/],
      ['-chdir=nowhere plan', /is no folder/],
      ['plan -rules=of', /none of on, order-only and off/],
      ['plan -parallelism=0', /above 0/],
      ['plan -var=secret', /Invalid -var option/],
      ['plan -input=false', /main\.tf line 1/],
      ['show junk', /plan/],
    ]) {
      const { status, stderr } = await ordo.try(...line.split(' '));
      assert.equal(status, 1, line);
      assert.match(stderr, message);
      assert.doesNotMatch(stderr, /Internal error|secret/);
    }
  });

  test('has help for a command, and for a group of them', async (t) => {
    const { ordo } = folder(t);
    assert.match((await ordo('--help')).stdout, /Main commands:\n {2}init /);
    assert.match((await ordo('plan', '--help')).stdout, /-rules=MODE/);
    assert.match((await ordo('state', '-h')).stdout, /Subcommands:\n {2}list /);
  });

  test('takes flags from the environment, and lets the command line win', async (t) => {
    const env = {
      TF_CLI_ARGS_plan: `-var 'v=from env' -detailed-exitcode`,
      TF_IN_AUTOMATION: '1',
      TF_LOG: 'debug',
      TF_LOG_PATH: 'log',
    };
    const { ordo, read } = folder(t, { 'sub/main.tf': ONE['main.tf'] }, env);
    const planned = await ordo.try('-chdir=sub', 'plan', '-out=saved');
    assert.deepEqual([planned.status, planned.stderr], [2, '']);
    assert.match(planned.stdout, /input {2}= "from env"/);
    assert.doesNotMatch(planned.stdout, /Saved the plan/);
    assert.match((await ordo('-chdir=sub', 'show', 'saved')).stdout, /Plan: 1 to add, 0 to change, 0 to destroy\./);
    assert.match((await ordo.try('-chdir=sub', 'plan', '-var=v=typed')).stdout, /"typed"/);
    assert.match(read('log'), /\[INFO\] ordo/);
  });

  test('asks for a variable and for approval, and takes only "yes"', async (t) => {
    const { ordo } = folder(t, ONE);
    const answering = (answers) => {
      const job = ordo.start(['apply']);
      job.child.stdin.end(answers);
      return job.done;
    };
    const declined = await answering('x\ny\n');
    assert.equal(declined.status, 1);
    assert.match(declined.stdout, /var\.v\n {2}The value\..*Apply cancelled\./s);
    assert.match((await answering('x\n')).stderr, /-auto-approve/);
    assert.match(
      (await answering('x\r\nyes\r\n')).stdout,
      /Apply complete! Resources: 1 added, 0 changed, 0 destroyed\.\n\nOutputs:\n\nv = "x"\n$/,
    );
    assert.equal((await ordo('output', '-raw', 'v')).stdout, 'x');
  });

  test('an interrupt lets the running step end, and starts no other', posix, async (t) => {
    const project = folder(t, GATED);
    const job = await atGate(project);
    job.child.kill('SIGTERM');
    await until(() => job.stdout.includes('Interrupt received'));
    project.write({ open: '' });
    assert.equal((await job.done).status, 1);
    assert.match(job.stdout, /Apply interrupted\..*Not started:\n {2}create terraform_data\.next/s);
    assert.equal((await project.ordo('state', 'list')).stdout, 'terraform_data.gate\n');
  });

  test('a second interrupt exits at once', posix, async (t) => {
    const job = await atGate(folder(t, GATED));
    job.child.kill('SIGINT');
    await until(() => job.stdout.includes('Interrupt received'));
    job.child.kill('SIGINT');
    assert.equal((await job.done).status, 1);
    assert.match(job.stderr, /Two interrupts received/);
  });

  test('a reader that goes away does not end the apply', posix, async (t) => {
    const project = folder(t, GATED);
    const job = await atGate(project);
    job.child.stdout.destroy();
    project.write({ open: '' });
    assert.equal((await job.done).status, 0);
    assert.equal((await project.ordo('state', 'list')).stdout, 'terraform_data.gate\nterraform_data.next\n');
  });

  test('after a failure, says what was done, what failed and what is missing', posix, async (t) => {
    const { ordo } = folder(t, {
      'main.tf': `
variable "v" { default = 0 }
resource "terraform_data" "a" {
  triggers_replace = var.v
  provisioner "local-exec" { command = "printf '\\\\033[2J'; exit \${var.v}" }
}
resource "terraform_data" "b" { triggers_replace = terraform_data.a.id }`,
    });
    await ordo('apply', '-auto-approve');
    const { status, stdout, stderr } = await ordo.try('apply', '-auto-approve', '-var=v=1');
    assert.equal(status, 1);
    assert.match(stdout, /Apply failed\. Steps: 2 done, 1 failed, 1 not started\./);
    assert.match(stdout, /terraform_data\.b is destroyed, and not yet created again/);
    assert.ok(!`${stdout}${stderr}`.includes('\x1b'));
  });
});
