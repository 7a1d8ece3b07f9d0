import { type DlpPreview, dlpEffectsInWords, dlpWarning, type Request } from '@keystone/contracts';

export function previewInWords(preview: DlpPreview, { space_id }: Request<'previewDlpRules'>): string {
  if (!preview.stricter) return 'This hides nothing more than now.';
  const effects = dlpEffectsInWords(preview).join('\n') || 'Nothing that you may read will change.';
  return `${effects}\n${dlpWarning(preview, space_id ? 'space' : 'organisation')}`;
}
