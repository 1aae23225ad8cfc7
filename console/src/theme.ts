// Until someone chooses, the system does.
const { dataset } = document.documentElement;
dataset.theme = localStorage.getItem("theme") ?? "";

export function switchTheme(): void {
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
}
