using System;

namespace Mindgate
{
    /// <summary>How one character stands toward one player.</summary>
    [Serializable]
    public sealed class Standing
    {
        /// <summary>From -100 to 100.</summary>
        public int affinity;

        /// <summary>What the character has unlocked for this player.</summary>
        public string[] tags;

        /// <summary>The goals that have fired.</summary>
        public string[] goals;
    }

    [Serializable]
    internal sealed class FlagList
    {
        public string[] flags = null;
    }
}
