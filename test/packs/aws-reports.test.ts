// Public reports, by their number in hashicorp/terraform-provider-aws, and near misses that must be left alone.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { packFor } from '../../src/api/wiring/packs.js';
import { loadRules } from '../../src/rules/index.js';
import { stringValue, toNative, UNKNOWN } from '../../src/value/index.js';
import { create, from, functions, later, plan, remove, replace, still, update } from '../order/support.js';
import { reports } from './support.js';

const needs = (...addresses) => ({ needs: addresses });
const wasUsing = (address) => ({ storedDependencies: [address] });

/** A target with an ARN is replaced, and `uses(arn)` is the part of a holder that names it. */
function replacedUnder(target, [before, after], holder, uses) {
  const arn = later(target, 'arn');
  return [
    replace(target, { ...before, arn: 'arn:old' }, { ...after, arn }),
    update(holder, uses('arn:old'), uses(arn), needs(target)),
  ];
}
const createdFirst = (target, holder) => [`create ${target}`, `update ${holder}`, `delete ${target}`];
const renamed = [{ name: 'a' }, { name: 'b' }];

const GROUP = 'aws_lb_target_group.app';
const SG = 'aws_security_group.web';
const securityGroup = (others) => [
  replace(SG, { vpc_id: 'vpc-1', name: 'web' }),
  update(
    'aws_instance.web',
    { vpc_security_group_ids: [SG, ...others] },
    { vpc_security_group_ids: [later(SG), ...others] },
    needs(SG),
  ),
];
const SUBNET = 'aws_subnet.a';
const inSubnets = (subnets) => ({ subnets, load_balancer_type: 'application' });
const subnetMoved = ([old, next], others, holder = 'aws_lb.web', uses = inSubnets) => [
  replace(SUBNET, { vpc_id: 'vpc-1', cidr_block: old }, { vpc_id: 'vpc-1', cidr_block: next }),
  update(holder, uses([SUBNET, ...others]), uses([later(SUBNET), ...others]), needs(SUBNET)),
];
const HALVED = ['10.0.0.0/24', '10.0.0.128/25'];
const detached = ['detach aws_lb.web', `delete ${SUBNET}`, `create ${SUBNET}`, 'update aws_lb.web'];
const scaled = { resource_id: 'service/main/web', scalable_dimension: 'ecs:service:DesiredCount' };
const database = (identifier, engine_version, replicate_source_db = null) => ({
  identifier,
  engine: 'postgres',
  engine_version,
  replicate_source_db,
  db_subnet_group_name: 'a',
});
const upgrade = (old, next) => [
  update('aws_db_instance.main', database('main', old), database('main', next)),
  update(
    'aws_db_instance.replica',
    database('copy', old, 'main'),
    database('copy', next, 'main'),
    needs('aws_db_instance.main'),
  ),
];
const regrouped = (vpc_id) => [
  still('aws_db_subnet_group.a', { name: 'a', vpc_id: 'vpc-1' }),
  still('aws_db_subnet_group.b', { name: 'b', vpc_id }),
  update(
    'aws_db_instance.main',
    { db_subnet_group_name: 'a' },
    { db_subnet_group_name: 'b' },
    needs('aws_db_subnet_group.b'),
  ),
];
const resubnetted = (vpc_id) => [
  still('aws_subnet.new', { vpc_id }),
  update(
    'aws_db_subnet_group.db',
    { vpc_id: 'vpc-1', subnet_ids: ['old'] },
    { vpc_id: 'vpc-1', subnet_ids: ['aws_subnet.new'] },
  ),
];
const rule = (priority) => ({ listener_arn: 'arn:listener', priority });
const IP_SET = 'arn:aws:wafv2:eu-west-1:1:regional/ipset/bad/1a-2b';
const blocking = (arn) => ({
  rule: [{ statement: [{ not_statement: [{ statement: [{ ip_set_reference_statement: [{ arn }] }] }] }] }],
});
const permitted = (region, more = {}) => [
  replace('aws_lambda_function.f', { function_name: 'f', region: 'eu-west-1', ...more }),
  still('aws_lambda_permission.p', { function_name: 'f', region }, needs('aws_lambda_function.f')),
];
const attachment = { role: 'app', policy_arn: 'arn:policy' };
const policy = (Effect) => JSON.stringify({ Statement: [{ Effect, Action: 's3:*' }] });
const AUTHORIZER = 'aws_api_gateway_authorizer.a';
const record = ([type, name]) => ({ zone_id: 'Z1', set_identifier: null, type, name });
const recordMoved = (old, next) => [
  create('aws_route53_record.new', record(next)),
  remove('aws_route53_record.old', record(old)),
];

const ATTACHMENT = 'aws_volume_attachment.data';
const INSTANCE = 'aws_instance.db';
const VOLUME = 'aws_ebs_volume.data';
const withDisk = (delete_on_termination) => ({ ebs_block_device: [{ volume_id: VOLUME, delete_on_termination }] });
const attached = (instance_id, more = {}) => ({
  instance_id,
  volume_id: VOLUME,
  device_name: '/dev/sdf',
  force_detach: null,
  skip_destroy: null,
  stop_instance_before_detaching: null,
  ...more,
});
const instanceDestroyed = (disk, settings = {}, volumeNeeds = []) => [
  remove(INSTANCE, disk),
  remove(VOLUME, {}, needs(...volumeNeeds)),
  remove(ATTACHMENT, attached(INSTANCE, settings), needs(INSTANCE, VOLUME)),
];
const detachedFirst = [`delete ${ATTACHMENT}`, `delete ${INSTANCE}`];

reports('hashicorp/aws', {
  'terraform 2957: an instance with a volume is replaced': {
    objects: [
      replace(INSTANCE, withDisk(false), { ebs_block_device: UNKNOWN }),
      replace(ATTACHMENT, attached(INSTANCE), attached(later(INSTANCE)), needs(INSTANCE)),
    ],
    runs: [`delete ${INSTANCE}`, `forget ${ATTACHMENT}`, `create ${ATTACHMENT}`],
  },
  'terraform 2957: an instance and its volume are destroyed': {
    objects: instanceDestroyed(withDisk(false)),
    runs: [`delete ${INSTANCE}`, `forget ${ATTACHMENT}`, `delete ${VOLUME}`],
  },
  'terraform 2957: a volume that the instance would take along': {
    objects: instanceDestroyed(withDisk(true)),
    runs: detachedFirst,
  },
  'terraform 2957: the attachment stops the instance by itself': {
    objects: instanceDestroyed(withDisk(false), { stop_instance_before_detaching: true }),
    runs: detachedFirst,
  },
  'terraform 2957: a volume that refers to the instance must go before it': {
    objects: instanceDestroyed(withDisk(false), {}, [INSTANCE]),
    runs: [`delete ${ATTACHMENT}`, `delete ${VOLUME}`, `delete ${INSTANCE}`],
  },
  '636: a target group with a new name': {
    objects: replacedUnder(GROUP, renamed, 'aws_lb_listener.http', (target_group_arn) => ({
      default_action: [{ target_group_arn }],
    })),
    hazards: ['failure target_group_users'],
    runs: createdFirst(GROUP, 'aws_lb_listener.http'),
  },
  '636: a target group with the same name': {
    objects: replacedUnder(GROUP, [{ name: 'a' }, { name: 'a' }], 'aws_alb_listener_rule.api', (arn) => ({
      action: [{ forward: [{ target_group: [{ arn }] }] }],
    })),
    hazards: ['failure target_group_users'],
    refuses: /-replace=.?aws_alb_listener_rule\.api/,
  },
  '27476: a security group with a new description': {
    objects: securityGroup(['sg-other']),
    hazards: ['failure security_group_users'],
    runs: ['detach aws_instance.web', `delete ${SG}`, `create ${SG}`, 'update aws_instance.web'],
  },
  "27476: an instance's only security group": {
    objects: securityGroup([]),
    hazards: ['failure security_group_users'],
    refuses: /must keep at least 1/,
  },
  '8536: a subnet with a new range': {
    objects: subnetMoved(['10.0.0.0/24', '10.0.1.0/24'], ['b']),
    hazards: ['failure subnet_load_balancers'],
    runs: createdFirst('aws_subnet.a', 'aws_lb.web'),
  },
  '8536: a subnet whose new range overlaps the old': {
    objects: subnetMoved(HALVED, ['b', 'c']),
    hazards: ['failure subnet_load_balancers'],
    runs: detached,
  },
  'a small subnet inside the old one is not created first': {
    objects: subnetMoved(['10.0.0.0/16', '10.0.1.0/24'], ['b', 'c']),
    hazards: ['failure subnet_load_balancers'],
    runs: detached,
  },
  'a load balancer keeps two zones': {
    objects: subnetMoved(HALVED, ['b']),
    hazards: ['failure subnet_load_balancers'],
    refuses: /must keep at least 2/,
  },
  'an EKS cluster keeps all its zones': {
    objects: subnetMoved(HALVED, ['b', 'c'], 'aws_eks_cluster.main', (subnet_ids) => ({
      vpc_config: [{ subnet_ids }],
    })),
    hazards: ['failure subnet_spanners'],
    refuses: /subnet_spanners/,
  },
  '4712: a certificate that is being served': {
    objects: replacedUnder('aws_acm_certificate.site', [{}, {}], 'aws_lb_listener.https', (certificate_arn) => ({
      certificate_arn,
    })),
    hazards: ['failure certificate_users'],
    runs: createdFirst('aws_acm_certificate.site', 'aws_lb_listener.https'),
  },
  '6448: a parameter group for a new family': {
    objects: [
      replace('aws_db_parameter_group.p', ...renamed),
      update(
        'aws_db_instance.main',
        { parameter_group_name: 'a', db_subnet_group_name: 'g' },
        { parameter_group_name: 'b', db_subnet_group_name: 'g' },
        needs('aws_db_parameter_group.p'),
      ),
    ],
    hazards: ['failure db_parameter_group_users'],
    runs: createdFirst('aws_db_parameter_group.p', 'aws_db_instance.main'),
    retries: { 'delete aws_db_parameter_group.p': 'InvalidDBParameterGroupState: One or more database instances' },
  },
  '17601: a WAF rule and its IP set, removed together': {
    objects: [
      remove('aws_wafv2_ip_set.bad', { arn: IP_SET }),
      update('aws_wafv2_web_acl.main', blocking(IP_SET), { rule: [] }, wasUsing('aws_wafv2_ip_set.bad')),
    ],
    hazards: ['failure waf_references'],
    runs: ['update aws_wafv2_web_acl.main', 'delete aws_wafv2_ip_set.bad'],
  },
  '17601: an IP set with a new name': {
    objects: [
      replace(
        'aws_wafv2_ip_set.bad',
        { scope: 'REGIONAL', name: 'a', arn: IP_SET },
        { scope: 'REGIONAL', name: 'b', arn: later('aws_wafv2_ip_set.bad', 'arn') },
      ),
      update(
        'aws_wafv2_web_acl.main',
        blocking(IP_SET),
        blocking(later('aws_wafv2_ip_set.bad', 'arn')),
        needs('aws_wafv2_ip_set.bad'),
      ),
    ],
    hazards: ['failure waf_references'],
    runs: createdFirst('aws_wafv2_ip_set.bad', 'aws_wafv2_web_acl.main'),
  },
  '33047: a cache behaviour and its policy, removed together': {
    objects: [
      remove('aws_cloudfront_cache_policy.p'),
      update(
        'aws_cloudfront_distribution.d',
        { ordered_cache_behavior: [{ cache_policy_id: 'aws_cloudfront_cache_policy.p' }] },
        { ordered_cache_behavior: [] },
        wasUsing('aws_cloudfront_cache_policy.p'),
      ),
    ],
    hazards: ['failure distribution_parts'],
    runs: ['update aws_cloudfront_distribution.d', 'delete aws_cloudfront_cache_policy.p'],
  },
  '2044: a compute environment that a queue has': {
    objects: replacedUnder(
      'aws_batch_compute_environment.e',
      renamed,
      'aws_batch_job_queue.q',
      (compute_environment) => ({ compute_environment_order: [{ compute_environment }] }),
    ),
    hazards: ['failure compute_environment_users'],
    runs: createdFirst('aws_batch_compute_environment.e', 'aws_batch_job_queue.q'),
    retries: {
      'delete aws_batch_compute_environment.e': 'ClientException: Cannot delete, found existing JobQueue relationship',
    },
  },
  '32906: a policy with a new name': {
    objects: replacedUnder('aws_iam_policy.p', renamed, 'aws_iam_role.app', (arn) => ({ managed_policy_arns: [arn] })),
    hazards: ['failure policy_lists'],
    runs: createdFirst('aws_iam_policy.p', 'aws_iam_role.app'),
  },
  "14393: one of a cluster's capacity providers": {
    objects: [
      replace('aws_ecs_capacity_provider.a', { name: 'a' }),
      still(
        'aws_ecs_cluster_capacity_providers.main',
        { capacity_providers: ['a', 'b'] },
        needs('aws_ecs_capacity_provider.a'),
      ),
    ],
    hazards: ['failure cluster_capacity_providers'],
    runs: [
      'detach aws_ecs_cluster_capacity_providers.main',
      'delete aws_ecs_capacity_provider.a',
      'create aws_ecs_capacity_provider.a',
      'update aws_ecs_cluster_capacity_providers.main',
    ],
  },
  "9473: a scaling target's policy": {
    objects: [
      replace('aws_appautoscaling_target.web', scaled),
      still('aws_appautoscaling_policy.cpu', scaled, needs('aws_appautoscaling_target.web')),
    ],
    hazards: ['loss in_scaling_target'],
    runs: ['create aws_appautoscaling_target.web', 'create aws_appautoscaling_policy.cpu'],
  },
  "a table's scaling target outlives it, so it is deleted": {
    objects: [
      remove('aws_dynamodb_table.t', { name: 't' }),
      remove('aws_appautoscaling_target.t', { resource_id: 'table/t' }, wasUsing('aws_dynamodb_table.t')),
    ],
    runs: ['delete aws_appautoscaling_target.t', 'delete aws_dynamodb_table.t'],
  },
  "a cluster's instances are not deleted to let it be replaced": {
    objects: [
      replace(
        'aws_rds_cluster.db',
        { cluster_identifier: 'db', skip_final_snapshot: true, master_username: 'a' },
        { cluster_identifier: 'db', skip_final_snapshot: true, master_username: 'b' },
      ),
      still('aws_rds_cluster_instance.one', { cluster_identifier: 'db' }, needs('aws_rds_cluster.db')),
    ],
    hazards: ['failure cluster_instances'],
    refuses: /cluster_instances/,
  },
  'a function URL is not left to go with its function': {
    objects: [
      replace('aws_lambda_function.f', { function_name: 'f' }),
      still('aws_lambda_function_url.f', { function_name: 'f' }, needs('aws_lambda_function.f')),
    ],
    hazards: ['failure function_urls'],
    refuses: /-replace=.?aws_lambda_function_url\.f/,
  },
  'a bucket policy that denies is deleted before its bucket': {
    objects: [
      remove('aws_s3_bucket.b', { bucket: 'b' }),
      remove('aws_s3_bucket_policy.b', { bucket: 'b', policy: policy('Deny') }, wasUsing('aws_s3_bucket.b')),
    ],
    runs: ['delete aws_s3_bucket_policy.b', 'delete aws_s3_bucket.b'],
  },
  'a bucket policy that only allows comes back with its bucket': {
    objects: [
      replace('aws_s3_bucket.b', { bucket: 'b' }),
      still('aws_s3_bucket_policy.b', { bucket: 'b', policy: policy('Allow') }, needs('aws_s3_bucket.b')),
    ],
    hazards: ['loss policy_in_bucket'],
    runs: ['create aws_s3_bucket.b', 'create aws_s3_bucket_policy.b'],
  },
  'a subscription that names its topic by a literal comes back with it': {
    objects: [
      replace('aws_sns_topic.t', { name: 't', arn: 'arn:t' }, { name: 't', arn: later('aws_sns_topic.t', 'arn') }),
      still('aws_sns_topic_subscription.s', { topic_arn: 'arn:t' }),
    ],
    hazards: ['loss in_topic'],
    runs: ['create aws_sns_topic.t', 'create aws_sns_topic_subscription.s'],
  },
  'a termination hook is deleted before its group': {
    objects: [
      remove('aws_autoscaling_group.g', { name: 'g' }),
      remove(
        'aws_autoscaling_lifecycle_hook.drain',
        { autoscaling_group_name: 'g', lifecycle_transition: 'autoscaling:EC2_INSTANCE_TERMINATING' },
        wasUsing('aws_autoscaling_group.g'),
      ),
    ],
    runs: ['delete aws_autoscaling_lifecycle_hook.drain', 'delete aws_autoscaling_group.g'],
  },
  'an authorizer of another type is not refused': {
    objects: [
      replace(AUTHORIZER, { type: 'TOKEN' }, { type: 'COGNITO_USER_POOLS' }),
      update(
        'aws_api_gateway_method.get',
        { authorizer_id: AUTHORIZER },
        { authorizer_id: later(AUTHORIZER) },
        needs(AUTHORIZER),
      ),
    ],
    hazards: ['undecided api_authorizer_users'],
    runs: [`delete ${AUTHORIZER}`, `create ${AUTHORIZER}`, 'update aws_api_gateway_method.get'],
  },
  'a CNAME takes over from an A record': {
    objects: recordMoved(['A', 'www'], ['CNAME', 'www']),
    hazards: ['undecided dns_name'],
    runs: ['delete aws_route53_record.old', 'create aws_route53_record.new'],
  },
  'a full name takes over from the short one': {
    objects: recordMoved(['A', 'www'], ['A', 'WWW.example.com.']),
    hazards: ['undecided dns_name'],
    runs: ['delete aws_route53_record.old', 'create aws_route53_record.new'],
  },
  'records of two types share a name': { objects: recordMoved(['A', 'www'], ['TXT', 'www']), untouched: true },
  '22107: a minor version for a primary and its replica': {
    objects: upgrade('14.9', '14.10'),
    hazards: ['failure db_replica'],
    runs: ['update aws_db_instance.replica', 'update aws_db_instance.main'],
  },
  '22107: a major version keeps its order': {
    objects: upgrade('14.9', '15.12'),
    runs: ['update aws_db_instance.main', 'update aws_db_instance.replica'],
  },
  'wellcomecollection.org 6519: a new listener rule takes a freed priority': {
    objects: [update('aws_lb_listener_rule.old', rule(1), rule(2)), create('aws_lb_listener_rule.new', rule(1))],
    hazards: ['race listener_rule_priority'],
    runs: ['update aws_lb_listener_rule.old', 'create aws_lb_listener_rule.new'],
  },
  'wellcomecollection.org 6519: a ring of priorities': {
    objects: [update('aws_lb_listener_rule.a', rule(1), rule(2)), update('aws_lb_listener_rule.b', rule(2), rule(1))],
    hazards: ['failure listener_rule_priority'],
    runs: ['spare aws_lb_listener_rule.b', 'update aws_lb_listener_rule.a', 'update aws_lb_listener_rule.b'],
  },
  '12198: one listener for another, on the same port': {
    objects: [
      remove('aws_lb_listener.a', { load_balancer_arn: 'arn:lb', port: 80 }),
      create('aws_lb_listener.b', { load_balancer_arn: 'arn:lb', port: 80 }),
    ],
    hazards: ['race listener_port'],
    runs: ['delete aws_lb_listener.a', 'create aws_lb_listener.b'],
  },
  '33552: two settings of a bucket': {
    objects: [create('aws_s3_bucket_policy.b', { bucket: 'b' }), create('aws_s3_bucket_versioning.b', { bucket: 'b' })],
    hazards: [],
    apart: ['create aws_s3_bucket_policy.b', 'create aws_s3_bucket_versioning.b'],
  },
  '16419: subnets in the same VPC': { objects: resubnetted('vpc-1'), untouched: true },
  '512: another subnet group in the same VPC': {
    objects: regrouped('vpc-1'),
    hazards: ['failure database_keeps_subnet_group'],
    refuses: /same VPC/,
  },
  '512: a subnet group in another VPC': { objects: regrouped('vpc-2'), untouched: true },
  '22549: a policy that names a new user': {
    objects: [
      create('aws_iam_user.u', { name: 'u' }),
      create('aws_ses_identity_policy.p', { policy: from('aws_iam_user.u') }, needs('aws_iam_user.u')),
    ],
    retries: { 'create aws_ses_identity_policy.p': 'api error InvalidPolicy: Invalid ARN' },
  },
  '28124: a Cognito domain under the same name': {
    objects: [replace('aws_cognito_user_pool_domain.d', { domain: 'login.example.com' })],
    retries: {
      'create aws_cognito_user_pool_domain.d':
        'creating Cognito User Pool Domain (login.example.com): InvalidParameterException: Domain already associated with another user pool.',
    },
  },
  "41166: a function's permission": {
    objects: permitted('eu-west-1'),
    hazards: ['loss in_lambda_function'],
    runs: ['delete aws_lambda_function.f', 'create aws_lambda_function.f', 'create aws_lambda_permission.p'],
  },
  '41166: a namesake in another region': { objects: permitted('us-east-1'), untouched: true },
  '41166: a function that is not really deleted': {
    objects: permitted('eu-west-1', { skip_destroy: true }),
    untouched: true,
  },
  '32529: an attachment moves to another address': {
    objects: [
      create('aws_iam_role_policy_attachment.new', attachment),
      remove('aws_iam_role_policy_attachment.old', attachment),
    ],
    hazards: ['race role_attachment'],
    runs: ['delete aws_iam_role_policy_attachment.old', 'create aws_iam_role_policy_attachment.new'],
  },
  '32529: a topic moves to another address': {
    objects: [create('aws_sns_topic.new', { name: 't' }), remove('aws_sns_topic.old', { name: 't' })],
    hazards: ['race topic_name'],
    runs: ['delete aws_sns_topic.old', 'create aws_sns_topic.new'],
  },
  'a bucket is replaced under its object': {
    objects: [
      replace('aws_s3_bucket.b', { bucket: 'b', force_destroy: false }),
      still('aws_s3_object.o', { bucket: 'b', key: 'k' }, { needs: ['aws_s3_bucket.b'] }),
    ],
    hazards: ['failure bucket_not_empty'],
    refuses: /still in use/,
  },
  '32529: a second attachment is not refused': {
    objects: [
      create('aws_iam_role_policy_attachment.new', attachment),
      still('aws_iam_role_policy_attachment.old', attachment),
    ],
    untouched: true,
  },
});

const OLDER_RULE = {
  ...{ security_group_id: 'sg-1', type: 'ingress', protocol: 'tcp', from_port: 80, to_port: 80 },
  ...{ cidr_blocks: null, ipv6_cidr_blocks: null, prefix_list_ids: null, source_security_group_id: null, self: false },
};
const NEWER_RULE = {
  ...{ security_group_id: 'sg-1', ip_protocol: 'tcp', from_port: 80, to_port: 80 },
  ...{ cidr_ipv4: null, cidr_ipv6: null, prefix_list_id: null, referenced_security_group_id: null },
};
const SOURCES = {
  'an IPv4 range': [{ cidr_blocks: ['10.0.0.0/24'] }, { cidr_ipv4: '10.0.0.0/24' }],
  'an IPv6 range': [{ ipv6_cidr_blocks: ['2001:db8::/64'] }, { cidr_ipv6: '2001:db8::/64' }],
  'a prefix list': [{ prefix_list_ids: ['pl-1'] }, { prefix_list_id: 'pl-1' }],
  'another group': [{ source_security_group_id: 'sg-2' }, { referenced_security_group_id: 'sg-2' }],
  'its own group': [{ self: true }, { referenced_security_group_id: 'sg-1' }],
};
for (const [source, [older, newer]] of Object.entries(SOURCES)) {
  const [old, next] = ['aws_security_group_rule.old', 'aws_vpc_security_group_ingress_rule.new'];
  const succeeded = (settings) => [
    remove(old, { ...OLDER_RULE, ...older }),
    create(next, { ...NEWER_RULE, ...settings }),
  ];
  reports('hashicorp/aws', {
    [`a security group rule for ${source} passes to the newer type`]: {
      objects: succeeded(newer),
      hazards: ['race security_group_rule'],
      runs: [`delete ${old}`, `create ${next}`],
    },
    [`a security group rule for ${source} does not hold up one for another source`]: {
      objects: succeeded({ prefix_list_id: 'pl-2' }),
      untouched: true,
    },
  });
}

const rulesFor = (...types) =>
  loadRules({ files: [], packs: [packFor('registry.terraform.io/hashicorp/aws')], functions, types: new Set(types) });

test('16419: a subnet group that moves to another VPC is not replaced, and the plan warns', () => {
  const view = plan(rulesFor('aws_subnet', 'aws_db_subnet_group'), resubnetted('vpc-2'));
  assert.deepEqual(view.steps, ['update aws_db_subnet_group.db']);
  assert.match(view.warnings[0].detail, /Add a second subnet group/);
});

test('a Cognito prefix that someone else owns is not retried', () => {
  const { rules } = rulesFor('aws_cognito_user_pool_domain');
  const { onError } = rules.find(({ name }) => name === 'aws.cognito_domain_released');
  const error =
    'creating Cognito User Pool Domain (login): InvalidParameterException: Domain already associated with another user pool.';
  assert.deepEqual(toNative(functions.get('regexall').call([stringValue(onError), stringValue(error)])), []);
});
