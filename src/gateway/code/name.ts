export const RUN_CODE = 'run_code';
export const GET_SIGNATURES = 'get_signatures';
