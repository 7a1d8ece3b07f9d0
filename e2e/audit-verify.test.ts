import { createPublicKey, generateKeyPairSync, sign } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as log from '@keystone/evidence/verify';
import { askAs, outcome, runCli, sharedDeployment, signIn, startOrg, textOf } from '@keystone/testkit';
import { verifyCheckpoint } from '@sigstore/verify/dist/tlog/checkpoint.js';
import { verifyMerkleInclusion } from '@sigstore/verify/dist/tlog/merkle.js';
import pg from 'pg';
import t from 'tap';

const deployment = await sharedDeployment(t);

async function startLog() {
  const org = await startOrg(deployment);
  const { owner } = org;
  const { id: space_id } = await owner.api.createSpace({ name: 'Payments' });
  await owner.api.createDocument({ space_id, title: 'Refunds', body: 'A refund is retried three times.' });
  const answer = await askAs(owner, 'editor/1', { query: 'refund quokka', space_id });
  const early = await textOf(owner.api.getCheckpoint());
  await owner.api.rotateEvidenceKey();
  await owner.api.linkAttribution({ ...answer, request_id: 'r1' });
  const exported = await textOf(owner.api.exportEvidence());
  const [key, retired] = (await owner.api.listEvidenceKeys()).items.map(({ verifier_key }) => verifier_key);
  return { ...org, answer, early, exported, key, retired, lines: exported.trim().split('\n').map(JSON.parse) };
}

const { owner, answer, early, exported, key, retired, lines } = await startLog();
const latest = lines.at(-1).checkpoint;
const records = lines.filter(({ leaf }) => leaf);
const retrieval = records.findIndex(({ texts }) => texts.query);
const rotation = records.findIndex(({ handover }) => handover);
const verdict = (verifying) =>
  verifying.then(
    () => 'verified',
    ({ message }) => message,
  );
const verify = (parts, trust) =>
  verdict(
    log.verifyExport(
      parts.map((line) => `${JSON.stringify(line)}\n`),
      trust,
    ),
  );

/** What someone who controls the server could make: any records, soundly hashed and signed under a key of theirs. */
function rebuild(kept, { keepKeys = false } = {}) {
  const { origin } = log.parseCheckpoint(latest);
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  const verifier_key = log.verifierKey(origin, Buffer.from(publicKey.export({ format: 'jwk' }).x, 'base64url'));
  const tree = new log.Frontier();
  function checkpoint() {
    const body = log.checkpointBody(origin, tree.size, tree.root());
    return `${body}\n${log.signatureLine(verifier_key, sign(null, Buffer.from(body), privateKey))}`;
  }
  const rebuilt = kept.map((line, index) => {
    const record = { ...JSON.parse(line.leaf), index };
    if (record.verifier_key && !(keepKeys && index === 0)) record.verifier_key = verifier_key;
    const leaf = log.canonicalJson(record);
    return { ...line, leaf, hashes: log.toBase64(tree.append(leaf)), handover: line.handover && checkpoint() };
  });
  return [...rebuilt, { checkpoint: checkpoint() }];
}

t.test('an edited, removed, reordered, truncated or rebuilt log is caught offline', async (t) => {
  const end = { checkpoint: latest };
  const edit = (from, to) => JSON.parse(JSON.stringify(lines).replace(from, to));
  t.equal(await verify(lines, { checkpoints: [latest, early], key: retired }), 'verified');
  t.match(await verify(edit('editor/1', 'editor/2')), `Record ${retrieval} has been altered`);
  t.match(await verify(edit('refund quokka', 'refund')), `The query of record ${retrieval} has been altered`);
  t.match(
    await verify(edit(`"value":"${answer.passages[0].path}"`, '"value":"other"')),
    /path of record \d+ has been altered/,
  );
  t.match(await verify([...records.with(retrieval, { ...records[retrieval], texts: {} }), end]), /query .* no erasure/);
  t.match(await verify([...records.with(retrieval, { ...records[retrieval], files: {} }), end]), /path .* no erasure/);
  t.match(await verify([...records.toSpliced(3, 1), end]), 'Record 3 is missing or out of order');
  t.match(
    await verify([...records.toSpliced(3, 2, records[4], records[3]), end]),
    'Record 3 is missing or out of order',
  );
  t.match(await verify([...records.slice(0, -1), end]), /covers \d+ records, but the log holds/);
  t.match(await verify(records), 'cut short');
  t.match(await verify([]), 'cut short');

  const rolledBack = [...records.slice(0, log.parseCheckpoint(early).size), { checkpoint: early }];
  t.equal(await verify(rolledBack), 'verified', 'a rollback is sound in itself');
  t.match(await verify(rolledBack, { checkpoints: [latest] }), 'truncated');
  const rebuilt = rebuild(records.toSpliced(retrieval, 1));
  t.equal(await verify(rebuilt), 'verified', 'and so is a rebuilt log');
  t.match(await verify(rebuilt, { checkpoints: [early] }), 'records were rewritten');
  t.match(await verify(rebuilt, { key }), 'never signed this log');
  t.match(
    await verify(rebuild(records, { keepKeys: true }), { checkpoints: [early] }),
    `key at record ${rotation} is not signed`,
  );
});

t.test("Sigstore's verifier accepts our checkpoint and the proof of every record", async (t) => {
  const [baseURL, id, ...encoded] = key.split('+');
  const x = Buffer.from(encoded.join('+'), 'base64').subarray(1).toString('base64url');
  const publicKey = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' });
  const signed = (envelope) =>
    verifyCheckpoint({ inclusionProof: { checkpoint: { envelope } } }, [
      { baseURL, logID: Buffer.from(id, 'hex'), publicKey },
    ]);
  const head = signed(latest);
  t.equal(head.logSize, BigInt(records.length));
  t.throws(() => signed(early), 'which the retired key signed');
  for (const [index, { leaf }] of records.entries()) {
    const { proof } = await owner.api.getInclusionProof({ index, size: records.length });
    const inclusionProof = { logIndex: index, hashes: proof.map((hash) => Buffer.from(hash, 'base64')) };
    t.doesNotThrow(() => verifyMerkleInclusion({ inclusionProof, canonicalizedBody: Buffer.from(leaf) }, head));
  }

  const [from, to] = [early, latest].map(log.parseCheckpoint);
  const { proof } = await owner.api.getConsistencyProof({ from: from.size, to: to.size });
  t.ok(log.verifyConsistency(from, to, proof.map(log.fromBase64)));
  t.equal(await outcome(owner.api.getInclusionProof({ index: 10_000 })), '400 evidence.beyond_log');
  t.equal(await outcome(owner.api.getConsistencyProof({ from: 3, to: 2 })), '400 evidence.beyond_log');
});

t.test('a receipt proves exactly which passages were released', async (t) => {
  const receipt = await owner.api.getReceipt(answer);
  const [passage] = answer.passages;
  const check =
    (passages, given = receipt, trusted = key) =>
    () =>
      log.verifyReceipt(given, { key: trusted, passages });
  t.match(check(answer.passages)().passages, [{ path: passage.path }]);
  for (const change of [{ text: `${passage.text}!` }, { path: 'other' }, { end_line: 99 }])
    t.throws(check([{ ...passage, ...change }]), /not what was released/);
  t.throws(check([]), /has 0 passages/);
  t.throws(check([passage, passage]), /has 2 passages/);
  t.throws(
    check([passage], { ...receipt, leaf: receipt.leaf.replace('editor', 'other') }),
    /not in the receipt's checkpoint/,
  );
  t.throws(check([passage], receipt, retired), /not signed/);
});

t.test('the commands verify files with no server, as an editor or shell saves them', async (t) => {
  const cwd = t.testdir({
    'log.jsonl': `\uFEFF${exported.replaceAll('\n', '\r\n')}`,
    'edited.jsonl': exported.replace('refund quokka', 'refund'),
    'answer.json': JSON.stringify(answer),
    'receipt.json': JSON.stringify(await owner.api.getReceipt(answer)),
  });
  await writeFile(join(cwd, 'early'), `\uFEFF${early.replaceAll('\n', '\r\n')}`, 'utf16le');
  const audit = (...words) => runCli(['audit', ...words], { cwd });
  t.match(await audit('verify', 'log.jsonl', '--checkpoint', 'early', '--key', key), {
    code: 0,
    stdout: /extends 1 earlier/,
  });
  t.match(await audit('verify', 'edited.jsonl'), { code: 1, stderr: /query of record \d+ has been altered/ });
  t.match(await audit('verify-receipt', 'receipt.json', '--answer', 'answer.json'), {
    code: 0,
    stdout: /exactly these/,
  });
});

const direct = { skip: deployment.databaseUrl ? false : 'the embedded database takes no second connection' };

t.test('an edit to any stored column fails verification, even for a viewer who may not read it', direct, async (t) => {
  const org = await startLog();
  const other = await org.owner.api.createUser({
    email: `a@${org.id}`,
    name: 'A',
    role: 'admin',
    password: org.owner.password,
  });
  const { api } = await signIn(deployment.url, { email: other.email, password: org.owner.password });
  const database = new pg.Client(deployment.databaseUrl);
  await database.connect();
  t.teardown(() => database.end());
  const check = async () => verdict(log.verifyExport([await textOf(api.exportEvidence())]));
  t.equal(await check(), 'verified');

  const edits = {
    evidence_records: {
      leaf: "replace(leaf, 'space', 'other')",
      packed: 'set_byte(packed, length(packed) - 1, get_byte(packed, length(packed) - 1) # 1)',
      index: 'index + 1000',
      hashes: "hashes || '\\x00'::bytea",
      id: "id || 'x'",
      type: "type || 'x'",
      time: "time - interval '1 day'",
      attribution_id: 'null',
      tags: "'{}'",
    },
    evidence_texts: { value: `'"x"'`, salt: "'x'", name: "name || 'x'", owners: "'{}'", time: "'2999-01-01'" },
    evidence_terms: { term: "replace(term, 'client:editor', 'client:other')" },
    evidence_files: {
      path: "'x'",
      salt: "'x'",
      id: "id || 'x'",
      classification: "'public'",
      document_id: 'null',
      source_id: "'x'",
    },
    evidence_keys: { verifier_key: "'x'", handover: 'null' },
    evidence_logs: {
      size: 'size - 1',
      frontier: 'sha256(frontier)',
      checkpoint: "replace(checkpoint, 'keystone', 'k')",
    },
  };
  const ofOrganisation = `where organisation_id = '${org.id}'`;
  const ofLog = `where log = (select number from evidence_logs ${ofOrganisation})`;
  for (const [table, columns] of Object.entries(edits)) {
    const ours = /records|texts|terms/.test(table) ? ofLog : ofOrganisation;
    await database.query(`create temporary table kept as select * from ${table} ${ours}`);
    for (const [column, value] of Object.entries(columns)) {
      await database.query(`update ${table} set ${column} = ${value} ${ours}`);
      t.not(await check(), 'verified', `${table}.${column}`);
      await database.query(
        table === 'evidence_logs'
          ? `update ${table} set ${column} = (select ${column} from kept) ${ours}`
          : `delete from ${table} ${ours}; insert into ${table} overriding system value select * from kept`,
      );
    }
    await database.query('drop table kept');
    t.equal(await check(), 'verified', `${table} restored`);
  }

  await database.query(`update evidence_logs set frontier = sha256(frontier) ${ofOrganisation}`);
  t.equal(await outcome(api.rotateEvidenceKey()), '500 evidence.damaged', 'a rewritten head is never signed');
});
