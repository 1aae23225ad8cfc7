// Until someone chooses, the system does.
const root = document.documentElement;
root.style.colorScheme = localStorage.getItem("theme") ?? "";

export function switchTheme(): void {
  const isDark = root.style.colorScheme
    ? root.style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.style.colorScheme = isDark ? "light" : "dark";
  localStorage.setItem("theme", root.style.colorScheme);
}
