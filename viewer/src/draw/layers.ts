/** Two of deck.gl's layers with a line or two added to their shaders, and what all layers share. */

import type { DefaultProps } from "@deck.gl/core";
import { LineLayer } from "@deck.gl/layers";
import { SimpleMeshLayer } from "@deck.gl/mesh-layers";
import type { Projection } from "../flight/projection";

interface Shaders {
  modules: object[];
  inject?: Record<string, string>;
}

export interface Placement {
  coordinateSystem: "meter-offsets";
  coordinateOrigin: [number, number, number];
}

export function placement(projection: Projection): Placement {
  return { coordinateSystem: "meter-offsets", coordinateOrigin: projection.offsets.anchor };
}

/** For what is see-through, and so must hide nothing behind it. */
export const TRANSLUCENT = { parameters: { depthWriteEnabled: false } };

/** Instances as typed arrays, which go to the GPU as they are. */
export interface Columns {
  length: number;
  attributes: Record<string, { value: Float32Array | Uint8Array; size: number }>;
}

export function rgba(value: Uint8Array): {
  value: Uint8Array;
  size: 4;
  type: "unorm8";
  normalized: true;
} {
  return { value, size: 4, type: "unorm8", normalized: true };
}

interface Fading {
  now_s: number;
  length_s: number;
}

const FADING = {
  name: "fading",
  fs: `layout(std140) uniform fadingUniforms {
    float now_s;
    float length_s;
  } fading;`,
  uniformTypes: { now_s: "f32", length_s: "f32" },
};

/** Segments that know their times. They fade on the GPU, so an old one is never touched again. */
export class TrailLayer extends LineLayer<unknown, Fading> {
  static override layerName = "TrailLayer";
  static override defaultProps: DefaultProps = { now_s: 0, length_s: 1 };

  override getShaders(): Shaders {
    const shaders = super.getShaders() as Shaders;
    const inject = {
      "vs:#decl": "in vec2 instanceTimes; out float vTime;",
      "vs:#main-end": "vTime = mix(instanceTimes.x, instanceTimes.y, positions.x);",
      "fs:#decl": "in float vTime;",
      "fs:#main-end": `float life = 1.0 - (fading.now_s - vTime) / fading.length_s;
        if (life > 1.0 || life <= 0.0) discard;
        fragColor.a *= life * life;`,
    };
    return { ...shaders, modules: [...shaders.modules, FADING], inject };
  }

  override initializeState(): void {
    super.initializeState();
    this.getAttributeManager()?.addInstanced({ instanceTimes: { size: 2, accessor: "getTimes" } });
  }

  override draw(options: Parameters<LineLayer["draw"]>[0]): void {
    const { now_s, length_s } = this.props;
    this.state.model?.shaderInputs.setProps({ fading: { now_s, length_s } });
    super.draw(options);
  }
}

/** A mesh whose vertex shades are its opacity. */
export class TranslucentMeshLayer extends SimpleMeshLayer {
  static override layerName = "TranslucentMeshLayer";

  override getShaders(): Shaders {
    const inject = { "vs:#main-end": "vColor = vec4(instanceColors.rgb, colors.r);" };
    return { ...(super.getShaders() as Shaders), inject };
  }
}
