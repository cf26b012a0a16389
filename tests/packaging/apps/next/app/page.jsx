import { Preprocessor, init } from 'tensorprep';
import { tensorText } from '../tensor.js';
import { Client } from './client.jsx';

export const dynamic = 'force-dynamic';

export default async function Page() {
  return (
    <>
      <p>{await tensorText({ init, Preprocessor })}</p>
      <Client />
    </>
  );
}
