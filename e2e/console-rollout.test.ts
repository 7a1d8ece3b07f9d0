// From Start to a first answer through a real Gitea, and then to a colleague's access.
import { launchBrowser, sharedDeployment, startGitea, startOrg, withoutBrowser } from '@keystone/testkit';
import t from 'tap';
import { personTab } from './console/person-tab.ts';

t.test('connecting a code host ends in a first answer', { skip: withoutBrowser }, async (t) => {
  const [deployment, gitea, browser] = await Promise.all([sharedDeployment(t), startGitea(t), launchBrowser(t)]);
  const { owner, ana } = await startOrg(deployment, { ana: 'member' });
  await gitea.call('POST /orgs', { username: 'acme' });
  for (const name of ['api', 'web'])
    await gitea.call('POST /orgs/acme/repos', { name, private: true, auto_init: true });
  await gitea.call('POST /repos/acme/api/contents/retry.js', {
    content: btoa('export function retryFailedPayment() {}\n'),
  });
  const token = await gitea.tokenOf('site', ['read:organization', 'read:repository', 'read:issue']);
  gitea.intercept = (path) => (path.startsWith('/acme/web.git') ? { status: 503 } : undefined);

  const [admin, member] = [await personTab(browser, owner), await personTab(browser, ana)];
  const { page, dialog, press, row } = admin;
  const sees = (locator, what) =>
    locator
      .first()
      .waitFor()
      .then(() => t.pass(what));

  await admin.open('start');
  await press('Connect a code host');
  await dialog.getByLabel('Host', { exact: true }).selectOption('gitea');
  await dialog.getByLabel('Address').fill(gitea.url);
  await dialog.getByLabel('Organisation or group').fill('acme');
  await dialog.getByLabel('Access token').fill(token);
  await press('Connect', dialog);
  const noGrant = page.getByText('even an administrator needs a grant');
  await sees(noGrant, 'Start says that a grant is needed');
  for (const path of ['search', 'sources', 'start']) {
    await admin.visit(path);
    await sees(noGrant, `and so does ${path}`);
  }
  await press('Make me a reader');
  await row('acme/api').getByText('Ready').waitFor();
  await page.getByRole('textbox', { name: 'Question' }).fill('where is a failed payment retried?');
  await press('Ask');
  await sees(page.getByText('retry.js'), 'the first answer');

  await admin.visit('source-health');
  await sees(
    page.getByRole('row').nth(1).filter({ hasText: 'acme/web' }).getByText('source.unreachable'),
    'the clone that fails comes first',
  );
  gitea.intercept = undefined;
  await press('Sync', row('acme/web'));
  await sees(page.getByText('2 OK'), 'and is mended');

  await member.open('grant-requests');
  await member.press('Ask for access');
  await member.dialog.getByLabel('Repository').fill('acme/api');
  await member.dialog.getByLabel('Why you need it').fill('I am on call');
  await member.press('Ask', member.dialog);
  await sees(member.row('acme/api').getByText('Asked'), 'a member asks');
  await admin.visit('grant-requests');
  await admin.refocus();
  await sees(page.getByRole('link', { name: /Grant requests ?1/ }), 'the navigation counts it');
  await press('Approve', row('I am on call'));
  await press('Approve', dialog);
  await page.getByText('No request is waiting').waitFor();
  await member.refocus();
  await sees(member.row('acme/api').getByText('Granted'), 'and gets it');

  await admin.visit('spaces/bulk');
  await page.getByLabel('Grant to').selectOption('organisation');
  await press('Preview');
  await sees(page.getByText('2 changes to make'), 'a preview');
  await page.getByLabel('Names of spaces').fill('*/web');
  await page.getByText('2 changes to make').waitFor({ state: 'detached' });
  await press('Preview');
  await press('Make 1 change');
  await sees(page.getByText('1 change made'), 'which is applied');
  t.same(
    (await ana.api.listSpaces({ level: 'project' })).items.map(({ name }) => name),
    ['acme/api', 'acme/web'],
  );
  t.same([...admin.faults, ...member.faults], []);
});
