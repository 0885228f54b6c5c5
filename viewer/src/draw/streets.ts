/** The street map under the picture. This module, and MapLibre with it, loads only when asked for. */

import { AttributionControl, Map as MapLibre, setWorkerUrl } from "maplibre-gl";
import "maplibre-gl/dist/maplibre-gl.css";
import workerUrl from "maplibre-gl/dist/maplibre-gl-worker.mjs?worker&url";
import { VIEW_LIMITS, type View } from "./camera";

export class Streets {
  isLoaded = false;
  private readonly map: MapLibre;
  private readonly credit = new AttributionControl({ compact: false });

  constructor(
    container: HTMLElement,
    creditBox: HTMLElement,
    style: string,
    view: View,
    settled: (failure?: string) => void,
  ) {
    setWorkerUrl(workerUrl);
    this.map = new MapLibre({
      container,
      style,
      ...VIEW_LIMITS,
      ...cameraOf(view),
      interactive: false,
      attributionControl: false,
    });
    // The map lies under the drones' canvas, where its credit could not be clicked.
    creditBox.append(this.credit.onAdd(this.map));
    this.map.on("style.load", () => {
      this.isLoaded = true;
      settled();
    });
    this.map.on("error", ({ error }) => settled(error.message));
  }

  look(view: View): void {
    this.map.jumpTo(cameraOf(view));
  }

  remove(): void {
    this.credit.onRemove();
    this.map.remove();
  }
}

function cameraOf({ longitude, latitude, zoom, pitch, bearing }: View): object {
  return { center: [longitude, latitude], zoom, pitch, bearing };
}
