"""The page in real Chromium, over a real library. As a package, these tests share one browser."""
