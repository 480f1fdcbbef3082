/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  // Nearly all of history is sleeps and wakes that were done, so these two stay small.
  await knex.schema.alterTable('history', table => {
    table.index(['cluster', 'task', 'id'], undefined, {
      predicate: knex.whereRaw("task <> 'sleep'"),
    });
    table.index(['cluster', 'outcome', 'id'], undefined, {
      predicate: knex.whereRaw("outcome <> 'done'"),
    });
  });
  await knex.schema.alterTable('savings', table => {
    table.index(['namespace', 'day']);
  });
};

/** @param {import('knex').Knex} knex */
exports.down = async function down(knex) {
  await knex.schema.alterTable('history', table => {
    table.dropIndex(['cluster', 'task', 'id']);
    table.dropIndex(['cluster', 'outcome', 'id']);
  });
  await knex.schema.alterTable('savings', table => {
    table.dropIndex(['namespace', 'day']);
  });
};
