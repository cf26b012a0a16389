'use client';
import { useEffect, useState } from 'react';
import { Preprocessor, init } from 'tensorprep';
import { tensorText } from '../tensor.js';

export function Client() {
  const [text, setText] = useState('');
  useEffect(() => void tensorText({ init, Preprocessor }).then(setText), []);
  return <output>{text}</output>;
}
