"""One person's data, across their courses: handing it over, and erasing it."""
