import type { Progress } from "../src/worker/messages.ts";
import { part } from "./dom.ts";
import { hideFailure, showFailure } from "./failure.ts";
import { translateFiles } from "./file/files.ts";
import { LanguagePicker } from "./languages.ts";
import type { Provider, Session } from "./provider.ts";
import { TextTranslator } from "./translator.ts";

const [loading, label, bar] = [part("div", "loading"), part("label", "loading-label"), part("progress", "download")];

function showDownload({ done, total }: Progress): void {
  const [have, all] = [done, total].map((bytes) => (bytes / 1e6).toFixed(1));
  label.textContent = `Downloading the model: ${total > 0 ? `${have} of ${all}` : have} MB`;
  if (total > 0) Object.assign(bar, { max: total, value: done });
}

function describe({ engine = "", hasSmallModel }: Session, { staysOnDevice }: Provider): void {
  part("footer", "engine").textContent = engine;
  part("p", "small-model").hidden = !hasSmallModel;
  if (staysOnDevice) part("span", "better-model").remove();
}

/** Text can be typed while this waits for the provider. */
export async function start(provider: Provider): Promise<void> {
  document.getElementById("unstarted")?.remove();
  const privacy = part("p", "privacy");
  privacy.classList.toggle("private", provider.staysOnDevice);
  privacy.textContent = provider.staysOnDevice
    ? "Your text stays on this device"
    : `Your text is sent to the server at ${location.host}`;

  hideFailure();
  label.textContent = "Loading the model";
  bar.removeAttribute("value");
  loading.hidden = !provider.staysOnDevice;
  try {
    const picker = new LanguagePicker(await provider.languages());
    const session = await provider.open(showDownload);
    describe(session, provider);
    translateFiles(picker, session.files);
    new TextTranslator(picker, session);
  } catch (error) {
    showFailure(error, () => start(provider));
  } finally {
    loading.hidden = true;
  }
}
