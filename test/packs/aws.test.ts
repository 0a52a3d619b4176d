// The aws pack, with the real provider and moto. No load balancers: the provider waits a minute for each.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { folder } from '../support/folder.js';
import { needsLab } from '../support/lab.js';
import { startMoto } from '../support/services.js';

test('replacing parents leaves nothing for a second apply', needsLab(), async (t) => {
  const moto = await startMoto();
  t.after(moto.stop);
  const { ordo } = folder(t, { 'main.tf': readFileSync(new URL('aws.tf', import.meta.url)) }, moto.env);
  await ordo('init');
  await ordo('apply', '-auto-approve');

  const parents = ['aws_s3_bucket.files', 'aws_cloudwatch_log_group.app', 'aws_cloudwatch_event_rule.hourly'];
  const { stdout } = await ordo(
    'apply',
    '-auto-approve',
    '-var=edition=two',
    ...parents.map((parent) => `-replace=${parent}`),
  );
  const done = [...stdout.matchAll(/^aws_(\S+?)(?: \(.*\))?: (Creation|Modifications|Destruction) complete/gm)].map(
    ([, address, verb]) => `${verb} ${address}`,
  );
  const among = (pattern) => done.filter((step) => pattern.test(step));
  assert.equal(among(/Modifications vpc_security_group_ingress_rule/).length, 3);
  assert.deepEqual(among(/security_group\.|network_interface/), [
    'Modifications network_interface.web',
    'Destruction security_group.web',
    'Creation security_group.web',
    'Modifications network_interface.web',
  ]);
  assert.deepEqual(among(/iam_role\.|instance_profile/), [
    'Modifications iam_instance_profile.app',
    'Destruction iam_role.app',
    'Creation iam_role.app',
    'Modifications iam_instance_profile.app',
  ]);
  assert.deepEqual(among(/event/), [
    'Destruction cloudwatch_event_target.hourly',
    'Destruction cloudwatch_event_rule.hourly',
    'Creation cloudwatch_event_rule.hourly',
    'Creation cloudwatch_event_target.hourly',
  ]);
  // What a parent contains is not deleted first.
  assert.deepEqual(among(/Destruction (s3|cloudwatch_log)/).sort(), [
    'Destruction cloudwatch_log_group.app',
    'Destruction s3_bucket.files',
  ]);
  await ordo('plan', '-detailed-exitcode', '-var=edition=two');
});
