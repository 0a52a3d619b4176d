// Public reports, by their number in hashicorp/terraform-provider-azurerm, and near misses that must be left alone.
import { create, later, remove, replace, still, update } from '../order/support.js';
import { reports } from './support.js';

const SINGLE = 'azurerm_postgresql_server';
const FLEXIBLE = 'azurerm_postgresql_flexible_server';
const MYSQL = 'azurerm_mysql_flexible_server';

/** A primary and its replica change alike. */
function scaled(type, before, after, replica = {}) {
  const primary = `${type}.primary`;
  const common = {
    storage_mb: 32768,
    version: '16',
    auto_grow_enabled: false,
    replication_role: null,
    source_server_id: null,
  };
  const link = {
    create_mode: 'Replica',
    [type === SINGLE ? 'creation_source_server_id' : 'source_server_id']: primary,
  };
  return [
    update(primary, { ...common, ...before }, { ...common, ...after }),
    update(
      `${type}.replica`,
      { ...common, ...link, ...before },
      { ...common, ...link, ...after, ...replica },
      { needs: [primary] },
    ),
  ];
}
const sku = (sku_name) => ({ sku_name });
const [D4, D16] = [sku('GP_Standard_D4s_v3'), sku('GP_Standard_D16s_v3')];
const replicaFirst = (type) => [`update ${type}.replica`, `update ${type}.primary`];

const databaseIn = (resource_group_name) => [
  replace(`${SINGLE}.s`, { name: 's', resource_group_name: 'g' }),
  still('azurerm_postgresql_database.d', { server_name: 's', resource_group_name }, { needs: [`${SINGLE}.s`] }),
];
const RULE = 'azurerm_network_security_rule';
const rule = (priority, direction = 'Inbound') => ({
  resource_group_name: 'g',
  network_security_group_name: 'n',
  direction,
  priority,
});
const addressed = (public_ip_address_id) => ({ ip_configuration: [{ public_ip_address_id }] });
const NETWORK = '/subscriptions/s/resourceGroups/G/providers/Microsoft.Network/virtualNetworks/hub';

reports('hashicorp/azurerm', {
  '27539: an address is removed with its reference': {
    objects: [
      remove('azurerm_public_ip.a'),
      update('azurerm_network_interface.n', addressed('azurerm_public_ip.a'), addressed(null), {
        storedDependencies: ['azurerm_public_ip.a'],
      }),
    ],
    hazards: ['failure interface_public_ip'],
    runs: ['update azurerm_network_interface.n', 'delete azurerm_public_ip.a'],
  },
  '6112: an address is replaced under its name': {
    objects: [
      replace('azurerm_public_ip.a', { name: 'a', resource_group_name: 'g' }),
      update('azurerm_network_interface.n', addressed('azurerm_public_ip.a'), addressed(later('azurerm_public_ip.a')), {
        needs: ['azurerm_public_ip.a'],
      }),
    ],
    hazards: ['failure interface_public_ip'],
    runs: [
      'detach azurerm_network_interface.n',
      'delete azurerm_public_ip.a',
      'create azurerm_public_ip.a',
      'update azurerm_network_interface.n',
    ],
  },
  "terraform 18574: a server's database": {
    objects: databaseIn('g'),
    hazards: ['loss in_postgresql_server'],
    runs: [`delete ${SINGLE}.s`, `create ${SINGLE}.s`, 'create azurerm_postgresql_database.d'],
  },
  'terraform 18574: a namesake in another resource group': { objects: databaseIn('other'), untouched: true },
  '10284: fewer cores but more connections': {
    objects: scaled(SINGLE, sku('GP_Gen5_8'), sku('MO_Gen5_4')),
    hazards: ['failure postgresql_replica'],
    runs: replicaFirst(SINGLE),
  },
  '10284: the provider would lower the replica first': {
    objects: scaled(SINGLE, sku('GP_Gen5_16'), sku('MO_Gen5_4')),
    hazards: ['failure postgresql_tier_change'],
    refuses: /Apply GP_Gen5_8 to all/,
  },
  '28618: flexible servers grow': {
    objects: scaled(FLEXIBLE, D4, D16),
    hazards: ['failure postgresql_flexible_replica'],
    runs: replicaFirst(FLEXIBLE),
  },
  '28618: flexible servers shrink': { objects: scaled(FLEXIBLE, D16, D4), runs: replicaFirst(FLEXIBLE).reverse() },
  'a restored server is no replica': {
    objects: scaled(
      FLEXIBLE,
      { ...D4, create_mode: 'PointInTimeRestore' },
      { ...D16, create_mode: 'PointInTimeRestore' },
      D4,
    ),
    untouched: true,
  },
  'a major upgrade with a replica': {
    objects: scaled(FLEXIBLE, D4, { ...D4, version: '17' }),
    hazards: ['failure postgresql_flexible_upgrade'],
    refuses: /Remove the replicas/,
  },
  'MySQL replicas grow first': {
    objects: scaled(MYSQL, D4, D16),
    hazards: ['undecided mysql_flexible_replica'],
    runs: replicaFirst(MYSQL),
  },
  'a MySQL replica may stay smaller': {
    objects: [
      scaled(MYSQL, D4, D16)[0],
      still(`${MYSQL}.replica`, {
        ...D4,
        create_mode: 'Replica',
        replication_role: 'Replica',
        source_server_id: `${MYSQL}.primary`,
      }),
    ],
    untouched: true,
  },
  '293: a new rule takes the priority that another leaves': {
    objects: [update(`${RULE}.old`, rule(100), rule(110)), create(`${RULE}.new`, rule(100))],
    hazards: ['race security_rule_priority'],
    runs: [`update ${RULE}.old`, `create ${RULE}.new`],
  },
  '293: each direction has its own priorities': {
    objects: [still(`${RULE}.in`, rule(100)), create(`${RULE}.out`, rule(100, 'Outbound'))],
    untouched: true,
  },
  '2605: a peering counts against its remote network': {
    objects: [
      create('azurerm_subnet.s', { resource_group_name: 'G', virtual_network_name: 'hub' }),
      create('azurerm_virtual_network_peering.p', {
        resource_group_name: 'h',
        virtual_network_name: 'spoke',
        remote_virtual_network_id: NETWORK,
      }),
    ],
    hazards: ['undecided one_change_per_network'],
    apart: ['create azurerm_subnet.s', 'create azurerm_virtual_network_peering.p'],
    retries: { 'create azurerm_virtual_network_peering.p': 'Code="ReferencedResourceNotProvisioned"' },
  },
});
