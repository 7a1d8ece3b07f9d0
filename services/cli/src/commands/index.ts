import type { Commands } from '../frame/index.ts';
import { addAccounts } from './accounts.ts';
import { addAgent } from './agent.ts';
import { addAsk } from './ask.ts';
import { addAudit } from './audit.ts';
import { addBackup } from './backup.ts';
import { addBulk } from './bulk.ts';
import { addConfiguration } from './configuration.ts';
import { addConnect } from './connect.ts';
import { addConnection } from './connection.ts';
import { addContextAgent } from './context-agent.ts';
import { addDemo } from './demo.ts';
import { addDevice } from './device.ts';
import { addDlp } from './dlp.ts';
import { addDoctor } from './doctor.ts';
import { addDocument } from './document.ts';
import { addEvents } from './events.ts';
import { addExplore } from './explore.ts';
import { addFiles } from './files.ts';
import { addGrant } from './grant.ts';
import { addGrantRequests } from './grant-request.ts';
import { addGrep } from './grep.ts';
import { addGroup } from './group.ts';
import { addKey } from './key.ts';
import { addLogin } from './login.ts';
import { addMe } from './me.ts';
import { addMigrate } from './migrate.ts';
import { addModel } from './model.ts';
import { addOrganisation } from './organisation.ts';
import { addPolicy } from './policy.ts';
import { addSecondFactor } from './second-factor.ts';
import { addServe } from './serve.ts';
import { addServiceAccount } from './service-account.ts';
import { addShare } from './share.ts';
import { addSignIn } from './sign-in.ts';
import { addSource } from './source.ts';
import { addSpace } from './space.ts';
import { addSso } from './sso.ts';
import { addUser } from './user.ts';
import { addWork } from './work.ts';

/**
 * Every command, under its heading in the help. All these files are loaded on each run, so each imports what is heavy
 * inside its action. `group.ts` shows the short way to put commands over routes.
 */
export const COMMANDS: Record<string, ((keystone: Commands) => void)[]> = {
  // biome-ignore format: one to a line
  'Start here': [
    addDemo,
    addServe,
    addLogin,
    addConnect,
  ],
  // biome-ignore format: one to a line
  Context: [
    addAsk,
    addGrep,
    addExplore,
    addSource,
    addConnection,
    addDocument,
    addModel,
  ],
  'On the server': [addDoctor, addMigrate, addBackup],
  'Context agents': [addMe, addContextAgent],
  // biome-ignore format: one to a line
  'Shared work': [
    addWork,
    addFiles,
    addShare,
  ],
  // biome-ignore format: one to a line
  'People and access': [
    addConfiguration,
    addSpace,
    addGrant,
    addGrantRequests,
    addBulk,
    addUser,
    addAccounts,
    addSecondFactor,
    addSso,
    addGroup,
    addOrganisation,
    addPolicy,
    addDlp,
    addEvents,
    addAudit,
    addKey,
    addServiceAccount,
    addSignIn,
  ],
  // biome-ignore format: one to a line
  'This machine': [
    addAgent,
    addDevice,
  ],
};
