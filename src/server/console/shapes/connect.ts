export interface ClientView {
  id: string;
  title: string;
  file: string;
  /** Empty where `toolpier connect` cannot make this entry. */
  command: string;
  stdio: string;
  http: string | undefined;
  /** The arguments that this toolpier was started with, and that the entry keeps. */
  kept: string;
  warnings: string[];
}
