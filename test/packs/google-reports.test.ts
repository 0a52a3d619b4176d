// Public reports about Google Cloud, and near misses that must be left alone.
import { later, remove, replace, still, update } from '../order/support.js';
import { reports } from './support.js';

const [GROUP, SERVICE] = ['google_compute_instance_group.g', 'google_compute_region_backend_service.s'];
const SQL = 'google_sql_database_instance';
const bound = (more = {}) => [
  replace('google_storage_bucket.b', { name: 'b', ...more }),
  still('google_storage_bucket_iam_binding.readers', { bucket: 'b/b' }, { needs: ['google_storage_bucket.b'] }),
];
const instance = (name, tier, master_instance_name = null) => ({
  project: 'p',
  name,
  master_instance_name,
  settings: [{ tier }],
});
const [SMALL, LARGE] = ['db-custom-4-15360', 'db-custom-16-61440'];
const grown = [
  update(`${SQL}.main`, instance('main', SMALL), instance('main', LARGE)),
  update(`${SQL}.replica`, instance('copy', SMALL, 'main'), instance('copy', LARGE, 'main'), {
    needs: [`${SQL}.main`],
  }),
];
const [TEMPLATE, MANAGER] = ['google_compute_instance_template.t', 'google_compute_instance_group_manager.m'];
const templated = (name) => [
  replace(TEMPLATE, { project: 'p', name: 'a' }, { project: 'p', name }),
  update(
    MANAGER,
    { version: [{ instance_template: TEMPLATE }] },
    { version: [{ instance_template: later(TEMPLATE) }] },
    { needs: [TEMPLATE] },
  ),
];

reports('hashicorp/google', {
  'terraform 25010: fewer instance groups': {
    objects: [
      remove(GROUP, { self_link: 'https://g' }),
      update(SERVICE, { backend: [{ group: 'https://g' }] }, { backend: [] }, { storedDependencies: [GROUP] }),
    ],
    hazards: ['failure backend_groups'],
    runs: [`update ${SERVICE}`, `delete ${GROUP}`],
  },
  'cloud-storage 430: a bucket in a new location': {
    objects: bound(),
    hazards: ['loss in_bucket'],
    runs: [
      'delete google_storage_bucket.b',
      'create google_storage_bucket.b',
      'create google_storage_bucket_iam_binding.readers',
    ],
  },
  'cloud-storage 430: a bucket that is only abandoned': {
    objects: bound({ deletion_policy: 'ABANDON' }),
    untouched: true,
  },
  'sql-db 210: a larger tier for a primary and its replica': {
    objects: grown,
    hazards: ['undecided sql_replica'],
    runs: [`update ${SQL}.replica`, `update ${SQL}.main`],
  },
  'sql-db 210: a replica may stay smaller': {
    objects: [grown[0], still(`${SQL}.replica`, instance('copy', SMALL, 'main'))],
    untouched: true,
  },
  'google 6277: a template with a generated name': {
    objects: templated(later(TEMPLATE, 'name')),
    hazards: ['failure instance_template_users'],
    runs: [`create ${TEMPLATE}`, `update ${MANAGER}`, `delete ${TEMPLATE}`],
  },
  'google 6277: a template with a fixed name': {
    objects: templated('a'),
    hazards: ['failure instance_template_users'],
    refuses: /same key under google\.instance_template_name/,
  },
});
