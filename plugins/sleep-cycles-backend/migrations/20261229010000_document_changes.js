/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  await knex.schema.alterTable('documents', table => {
    table
      .text('changes', 'longtext')
      .comment(
        'The entries of a large body that have changed since it was written',
      );
  });
};

/** @param {import('knex').Knex} knex */
exports.down = async function down(knex) {
  // Its changes are not by property. The backend copies the catalog again, and puts nothing to sleep until then.
  await knex('documents')
    .where({ key: 'catalog' })
    .whereNotNull('changes')
    .delete();
  for (const row of await knex('documents').whereNotNull('changes')) {
    const { revision, changes } = JSON.parse(row.changes);
    if (revision !== row.revision) continue;
    const body = JSON.parse(row.body);
    for (const [name, { value }] of Object.entries(changes)) body[name] = value;
    await knex('documents')
      .where({ key: row.key })
      .update({ body: JSON.stringify(body) });
  }
  await knex.schema.alterTable('documents', table => {
    table.dropColumn('changes');
  });
};
