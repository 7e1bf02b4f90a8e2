# The functions of the tasks code and code-review. Their keys are in items/code/functions.py.
functions:
  - signature: "sum_to(n: int)"
    returns: the sum of the integers from 1 to n inclusive, where n >= 0
    solution: "n * (n + 1) // 2"
    body: |
      total = 0
      for i in range(1, n + 1):
          total += i
      return total
    fault: [off by one, "n + 1", "n"]

  - signature: "factorial(n: int)"
    returns: the factorial of n, where n >= 0
    solution: "__import__('math').factorial(n)"
    body: |
      product = 1
      while n > 1:
          product *= n
          n -= 1
      return product
    fault: [off by one, "n > 1", "n > 2"]

  - signature: "countdown(n: int)"
    returns: the list of the integers from n down to 1, where n >= 0
    solution: "list(range(1, n + 1))[::-1]"
    body: |
      return [i for i in range(n, 0, -1)]
    fault: [off by one, "0, -1", "-1, -1"]

  - signature: "squares(n: int)"
    returns: the list of the squares of 0, 1, ..., n - 1, where n >= 0
    solution: "[i**2 for i in range(n)]"
    body: |
      found = []
      while len(found) < n:
          found.append(len(found) ** 2)
      return found
    fault: [off by one, "< n", "<= n"]

  - signature: "divisors(n: int)"
    returns: the ascending list of the integers from 1 to n that divide n, where n >= 0
    solution: "sorted(n // i for i in range(1, n + 1) if not n % i)"
    body: |
      return [d for d in range(1, n + 1) if n % d == 0]
    fault: [swapped operands, "n % d", "d % n"]

  - signature: "is_prime(n: int)"
    returns: whether n is a prime number, where n >= 0
    solution: "sum(n % i == 0 for i in range(1, n + 1)) == 2"
    body: |
      if n < 2:
          return False
      return all(n % d != 0 for d in range(2, n))
    fault: [off by one, "n < 2", "n <= 2"]

  - signature: "powers_of_two(n: int)"
    returns: the list of the first n powers of two, starting from 1, where n >= 0
    solution: "[1 << i for i in range(n)]"
    body: |
      return [2 ** i for i in range(n)]
    fault: [swapped operands, "2 ** i", "i ** 2"]

  - signature: "digit_sum(n: int)"
    returns: the sum of the decimal digits of n, where n >= 0
    solution: "sum(map(int, str(n)))"
    body: |
      total = 0
      while n > 0:
          total += n % 10
          n //= 10
      return total
    fault: [off by one, "n > 0", "n > 1"]

  - signature: "fibonacci(n: int)"
    returns: the nth Fibonacci number, where the 0th is 0 and the 1st is 1
    solution: "round(((1 + 5**0.5) / 2) ** n / 5**0.5)"
    body: |
      a, b = 0, 1
      for _ in range(n):
          a, b = b, a + b
      return a
    fault: [off by one, "range(n)", "range(n - 1)"]

  - signature: "pages_needed(n: int, k: int)"
    returns: how many pages n lines need at k lines a page, where n >= 0 and k >= 1
    solution: "len(range(0, n, k))"
    body: |
      return (n + k - 1) // k
    fault: [off by one, "n + k - 1", "n + k"]

  - signature: "is_multiple(n: int, k: int)"
    returns: whether n is a multiple of k, where n >= 0 and k >= 1
    solution: "n // k * k == n"
    body: |
      return n == 0 or n % k == 0
    fault: [swapped operands, "n % k", "k % n"]

  - signature: "clamp(n: int, low: int, high: int)"
    returns: low if n is below low, high if n is above high, and otherwise n, where low <= high
    solution: "sorted([low, n, high])[1]"
    body: |
      return max(low, min(n, high))
    fault: [swapped operands, "low, min(n, high)", "high, min(n, low)"]

  - signature: "largest(numbers: list[int])"
    returns: the largest of the numbers, or None if there are none
    solution: "max(numbers, default=None)"
    body: |
      if not numbers:
          return None
      return sorted(numbers)[-1]
    fault: [missed empty case, "if not numbers:", "if numbers is None:"]

  - signature: "spread(numbers: list[int])"
    returns: the largest number minus the smallest, or 0 if there are none
    solution: "max((a - b for a in numbers for b in numbers), default=0)"
    body: |
      if not numbers:
          return 0
      return max(numbers) - min(numbers)
    fault: [swapped operands, "max(numbers) - min(numbers)", "min(numbers) - max(numbers)"]

  - signature: "floor_mean(numbers: list[int])"
    returns: the mean of the numbers rounded down, or 0 if there are none
    solution: "sum(numbers) // max(len(numbers), 1)"
    body: |
      if not numbers:
          return 0
      return sum(numbers) // len(numbers)
    fault: [missed empty case, "if not numbers:\n    return 0\n", ""]

  - signature: "count_positive(numbers: list[int])"
    returns: how many of the numbers are greater than zero
    solution: "sum(x > 0 for x in numbers)"
    body: |
      return len([x for x in numbers if x >= 1])
    fault: [off by one, ">= 1", ">= 0"]

  - signature: "count_between(numbers: list[int], low: int, high: int)"
    returns: how many of the numbers lie from low to high inclusive, where low <= high
    solution: "sum(x in range(low, high + 1) for x in numbers)"
    body: |
      return sum(1 for x in numbers if low <= x <= high)
    fault: [off by one, "<= high", "< high"]

  - signature: "differences(numbers: list[int])"
    returns: the list of each number minus the one before it, starting from the second number, or [] if there are fewer than two
    solution: "[numbers[i] - numbers[i - 1] for i in range(1, len(numbers))]"
    body: |
      return [b - a for a, b in zip(numbers, numbers[1:])]
    fault: [swapped operands, "b - a", "a - b"]

  - signature: "running_totals(numbers: list[int])"
    returns: the list whose item i is the sum of the numbers up to and including position i
    solution: "list(__import__('itertools').accumulate(numbers))"
    body: |
      return [sum(numbers[:i + 1]) for i in range(len(numbers))]
    fault: [off by one, "i + 1", "i"]

  - signature: "is_ascending(numbers: list[int])"
    returns: whether no number is smaller than the one before it, or True if there are none
    solution: "numbers == sorted(numbers)"
    body: |
      for i in range(1, len(numbers)):
          if numbers[i] < numbers[i - 1]:
              return False
      return True
    fault: [swapped operands, "numbers[i] < numbers[i - 1]", "numbers[i - 1] < numbers[i]"]

  - signature: "first_k(numbers: list[int], k: int)"
    returns: the list of the first k numbers, or of all if there are fewer, where k >= 1
    solution: "numbers[:k]"
    body: |
      return [x for i, x in enumerate(numbers) if i < k]
    fault: [off by one, "i < k", "i <= k"]

  - signature: "chunks(numbers: list[int], k: int)"
    returns: the numbers in order as a list of lists of k each, of which the last may be shorter, where k >= 1
    solution: "list(__import__('itertools').batched(numbers, k))"
    body: |
      return [numbers[i:i + k] for i in range(0, len(numbers), k)]
    fault: [off by one, "len(numbers)", "len(numbers) - 1"]

  - signature: "rotate_left(numbers: list[int])"
    returns: a list of the numbers with the first moved to the end, or [] if there are none
    solution: "[numbers[(i + 1) % len(numbers)] for i in range(len(numbers))]"
    body: |
      return numbers[1:] + numbers[:1]
    fault: [missed empty case, "numbers[:1]", "[numbers[0]]"]

  - signature: "last_index(numbers: list[int], k: int)"
    returns: the index of the last k among the numbers, or -1 if there is none
    solution: "max((i for i, x in enumerate(numbers) if x == k), default=-1)"
    body: |
      for i in range(len(numbers) - 1, -1, -1):
          if numbers[i] == k:
              return i
      return -1
    fault: [off by one, "1, -1, -1", "1, 0, -1"]

  - signature: "without_repeats(numbers: list[int])"
    returns: a list of the numbers in order, keeping only the first occurrence of each
    solution: "list(dict.fromkeys(numbers))"
    body: |
      return [x for i, x in enumerate(numbers) if x not in numbers[:i]]
    fault: [off by one, "[:i]", "[:i + 1]"]

  - signature: "product(numbers: list[int])"
    returns: the product of the numbers, or 1 if there are none
    solution: "__import__('math').prod(numbers)"
    body: |
      total = numbers[0] if numbers else 1
      for x in numbers[1:]:
          total *= x
      return total
    fault: [missed empty case, " if numbers else 1", ""]

  - signature: "second_largest(numbers: list[int])"
    returns: the second largest distinct number, or None if there is none
    solution: "max((x for x in numbers if x < max(numbers)), default=None)"
    body: |
      distinct = sorted(set(numbers))
      return distinct[-2] if len(distinct) > 1 else None
    fault: [off by one, "> 1", "> 2"]

  - signature: "sum_even_positions(numbers: list[int])"
    returns: the sum of the numbers at the indexes 0, 2, 4 and so on
    solution: "sum(numbers[::2])"
    body: |
      return sum(numbers[i] for i in range(0, len(numbers), 2))
    fault: [off by one, "range(0", "range(1"]

  - signature: "subtract_from_each(numbers: list[int], k: int)"
    returns: a list of the numbers, each reduced by k
    solution: "list(map((-k).__add__, numbers))"
    body: |
      reduced = []
      for x in numbers:
          reduced.append(x - k)
      return reduced
    fault: [swapped operands, "x - k", "k - x"]

  - signature: "reverse(text: str)"
    returns: the text backwards
    solution: "text[::-1]"
    body: |
      out = ''
      for character in text:
          out = character + out
      return out
    fault: [swapped operands, "character + out", "out + character"]

  - signature: "is_palindrome(text: str)"
    returns: whether the text is exactly the same backwards, with case mattering
    solution: "text == text[::-1]"
    body: |
      return all(text[i] == text[-i - 1] for i in range(len(text)))
    fault: [off by one, "-i - 1", "-i"]

  - signature: "count_words(text: str)"
    returns: how many words the text has, where single spaces separate words and the text may be empty
    solution: "len(text.split())"
    body: |
      return text.count(' ') + 1 if text else 0
    fault: [missed empty case, " if text else 0", ""]

  - signature: "longest_word(text: str)"
    returns: the first of the longest space-separated words of the text, or '' if it is empty
    solution: "max(text.split(), key=len, default='')"
    body: |
      best = ''
      for word in text.split():
          if len(word) > len(best):
              best = word
      return best
    fault: [off by one, ") > len", ") >= len"]

  - signature: "initials(text: str)"
    returns: one string of the first character of each space-separated word, unchanged, or '' if the text is empty
    solution: "''.join(word[:1] for word in text.split(' '))"
    body: |
      return ''.join(word[0] for word in text.split())
    fault: [missed empty case, "split()", "split(' ')"]

  - signature: "upper_first(text: str)"
    returns: the text, which may be empty, with its first character in upper case and the rest unchanged
    solution: "text and text[0].upper() + text[1:]"
    body: |
      return text[:1].upper() + text[1:]
    fault: [missed empty case, "text[:1]", "text[0]"]

  - signature: "last_characters(text: str, k: int)"
    returns: the last k characters of the text, or all of it if it is shorter, where k >= 1
    solution: "text[-k:]"
    body: |
      start = max(len(text) - k, 0)
      return text[start:]
    fault: [swapped operands, "len(text) - k", "k - len(text)"]

  - signature: "pad_left(text: str, k: int)"
    returns: the text with as few '*' put in front as make it at least k characters long
    solution: "text.rjust(k, '*')"
    body: |
      padding = '*' * (k - len(text))
      return padding + text
    fault: [swapped operands, "padding + text", "text + padding"]

  - signature: "long_words(text: str, k: int)"
    returns: the list of the text's space-separated words that have more than k characters, in order, where k >= 1
    solution: "[word for word in text.split() if word[k:]]"
    body: |
      return [word for word in text.split() if len(word) > k]
    fault: [off by one, "> k", ">= k"]

  - signature: "count_doubles(text: str)"
    returns: at how many positions a character of the text is exactly the same as the next one
    solution: "sum(a == b for a, b in zip(text, text[1:]))"
    body: |
      return sum(text[i] == text[i + 1] for i in range(len(text) - 1))
    fault: [off by one, "- 1", "- 2"]

  - signature: "has_same_ends(text: str)"
    returns: whether the first and last characters of the text are exactly the same, or False if it is empty
    solution: "bool(text) and text.endswith(text[0])"
    body: |
      return len(text) > 0 and text[0] == text[-1]
    fault: [missed empty case, "> 0", ">= 0"]
