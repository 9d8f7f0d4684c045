// Browsers load no modules from file://, so the scripts share what they must through `window`.

type Health = Record<string, { state: "up" | "unready" | "down" | "unknown"; detail: string }>;
type Point = { x: number; y: number };
type Link = { from: string; to: string };
type Drawing = { boxes: Map<string, Point>; routes: Map<Link, Point[]>; width: number; height: number };
type Box = { width: number; height: number; gap: number };

interface Window {
  served: { readOnly: string | null } | null;
  portal: {
    all(selector: string, within?: ParentNode): HTMLElement[];
    one(selector: string, within?: ParentNode): HTMLElement;
    make(tag: string, className: string, ...children: (Node | string)[]): HTMLElement;
    command(text: string): HTMLElement;
    keepInAddress(form: HTMLFormElement, apply: (values: Record<string, string>) => void): void;
    token(): string;
  };
  layOut(names: string[], links: Link[], box: Box): Drawing;
}
