export interface ClientView {
  id: string;
  title: string;
  file: string;
  command: string;
  stdio: string;
  http: string | undefined;
}
