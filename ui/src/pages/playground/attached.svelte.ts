import type { RequestPicture } from '../../api/client';
import { ApiError } from '../../api/errors';
import type { LocalFile } from '../../files/local';
import { shareOfRequest, shrink, toDataUrl } from '../../pictures/shrink';
import { attempt } from '../../state/toasts.svelte';

/** As many as any model reads. */
export const MOST_PICTURES = 4;
/** As for a sheet's pictures. The shell reads no more of a file. */
const MOST_MEGABYTES = 50;
const TOO_MANY = `The playground takes ${MOST_PICTURES} at most. For more, drop them on Sheets.`;

export interface Attachment extends RequestPicture {
  /** As the user gave it. */
  original: Blob;
  sent: Blob;
  shrunk: boolean;
}

type Original = Pick<Attachment, 'name' | 'original'>;

/** The playground's pictures. They outlast a visit to another page, and are never saved. */
class Attached {
  pictures = $state.raw<Attachment[]>([]);
  /** How many the model reads. Past that, the oldest make way for new ones. */
  room = MOST_PICTURES;
  /** One change at a time, so that none undoes another. */
  #changes: Promise<unknown> = Promise.resolve();

  add(added: LocalFile[]): Promise<unknown> {
    const change = async (): Promise<void> => {
      if (added.length > MOST_PICTURES) throw new ApiError('BAD_FILE', TOO_MANY);
      const all = [...this.pictures, ...(await Promise.all(added.map(read)))];
      this.pictures = await fit(toldApart(all.slice(-Math.max(this.room, added.length))));
    };
    const what = added.length === 1 ? `“${added[0]?.name}”` : 'the pictures';
    return (this.#changes = this.#changes.then(() => attempt(`Could not add ${what}`, change)));
  }

  remove(original: Blob): void {
    this.#keep((picture) => picture.original !== original);
  }

  clear(): void {
    this.#keep(() => false);
  }

  #keep(isKept: (picture: Attachment) => boolean): void {
    this.#changes = this.#changes.then(() => (this.pictures = this.pictures.filter(isKept)));
  }
}

async function read(file: LocalFile): Promise<Original> {
  const original = await file.read();
  if (original.size <= MOST_MEGABYTES * 1e6) return { name: file.name, original };
  throw new ApiError('BAD_FILE', `It is larger than ${MOST_MEGABYTES} MB. Scale it down.`);
}

/** Copied code reads them from one folder, where case may not count. Every paste is `image.png`. */
function toldApart(pictures: Original[]): Original[] {
  const taken: string[] = [];
  return pictures.map((picture) => {
    let { name } = picture;
    for (let number = 2; taken.includes(name.toLowerCase()); number++) {
      name = picture.name.replace(/(\.[^.]*)?$/, `-${number}$&`);
    }
    taken.push(name.toLowerCase());
    return { ...picture, name };
  });
}

function fit(pictures: Original[]): Promise<Attachment[]> {
  const share = shareOfRequest(pictures.map(({ original }) => original.size));
  return Promise.all(
    pictures.map(async ({ name, original }) => {
      const shrunk = original.size > share;
      const sent = shrunk ? await shrink(original, share) : original;
      return { name, original, sent, shrunk, data: await toDataUrl(sent) };
    }),
  );
}

export const attached = new Attached();
