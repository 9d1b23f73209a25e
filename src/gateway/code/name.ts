export const RUN_CODE = 'run_code';
