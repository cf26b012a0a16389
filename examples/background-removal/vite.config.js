export default { publicDir: 'model' };
